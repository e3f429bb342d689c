/** The SHA-256 of `data`, in hex. */
export function sha256(data: string | Uint8Array): string {
  // Not imported, since loading it would slow every start.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(data).digest('hex');
}
