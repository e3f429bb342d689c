/** Who approved, denied, cancelled or settled a job, and by which route. These are the audit log's field names. */
export type Actor =
  { by: 'owner'; via: 'cli' | 'page' } | { by: 'client'; via: 'mcp' | 'gateway'; caller: string } | { by: 'watchdog' };

export function mcpClient(caller: string): Actor {
  return { by: 'client', via: 'mcp', caller };
}
