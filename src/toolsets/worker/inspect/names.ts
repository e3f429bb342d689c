/** The inner MCP server's name, which is also its toolset in Hermes. */
export const INSPECTION_TOOLSET = 'codex_worker_tools';

const INSPECTION_TOOLS = [
  'list_workspace_files',
  'read_text_excerpt',
  'get_file_metadata',
  'read_binary_slice',
  'extract_printable_strings',
  'search_file_names',
  'search_text',
  'run_ffprobe',
] as const;

export type InspectionTool = (typeof INSPECTION_TOOLS)[number];

/** The tools as Hermes names them to the model. */
export const OFFERED_TOOLS: string[] = INSPECTION_TOOLS.map((name) => `mcp__${INSPECTION_TOOLSET}__${name}`);
