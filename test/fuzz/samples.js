// One event of each kind that the agents send.

export const SECRET = 'sk-planted0123456789abcdefghijklmnop';

const refused = `401 for the key ${SECRET}`;
const item = (fields) => ({ type: 'item.completed', item: fields });

export const CODEX_EVENTS = [
  { type: 'thread.started', thread_id: '00000000-0000-4000-8000-000000000000' },
  item({ type: 'agent_message', text: 'done' }),
  item({ type: 'command_execution', command: 'ls', aggregated_output: 'bwrap: no', exit_code: 1, status: 'failed' }),
  item({ type: 'file_change', changes: [{ path: '/a', kind: 'add' }], status: 'completed' }),
  item({ type: 'mcp_tool_call', server: 's', tool: 't', arguments: {}, error: { message: 'no' } }),
  item({ type: 'error', message: 'unknown model' }),
  { type: 'error', message: refused },
  { type: 'turn.failed', error: { message: refused } },
  { type: 'turn.completed', usage: { input_tokens: 1, output_tokens: 2 } },
];

const tool = (name, state) => ({ type: 'tool_use', sessionID: 'ses_0000000000', part: { tool: name, state } });

export const OPENCODE_EVENTS = [
  { type: 'step_start', sessionID: 'ses_0000000000' },
  { type: 'text', part: { text: 'done' } },
  tool('bash', { status: 'completed', input: { command: 'ls' }, output: 'a', metadata: { exit: 0 } }),
  tool('write', { status: 'error', input: { filePath: '/a' }, error: 'The user rejected permission' }),
  { type: 'step_finish', part: { reason: 'stop', tokens: { input: 1, cache: { read: 0 } } } },
  { type: 'error', error: { name: 'APIError', type: 'provider.auth', data: { message: refused } } },
];

export const HERMES_EVENTS = [
  { event: 'tool.started', tool: 'terminal', preview: 'ls' },
  { event: 'tool.completed', tool: 'terminal', error: true },
  { event: 'approval.request', command: 'rm -r a', description: 'delete', timestamp: 1 },
  { event: 'approval.responded', choice: 'deny', resolved: 1 },
  { event: 'run.completed', output: 'done' },
  { event: 'run.failed', error: refused },
];

export const HERMES_STATUS = {
  status: 'failed',
  error: refused,
  session_id: 's',
  last_event: 'approval.request',
  runtime: { model: 'm' },
  usage: { total_tokens: 3 },
  pending_controls: [{ kind: 'approval', prompt_id: 'p', command: 'rm -r a' }],
};

const said = (type, block, more) => ({ type, message: { content: [block] }, ...more });

export const CLAUDE_EVENTS = [
  said('assistant', { text: 'done' }, { session_id: '00000000-0000-4000-8000-000000000000', error: false }),
  said('assistant', { name: 'Bash', input: { command: 'ls' } }, { parent_tool_use_id: 'a' }),
  said('assistant', { name: 'Write', input: { file_path: '/a' } }),
  said('user', { content: 'a', is_error: true }, { tool_use_result: { stdout: 'a' } }),
  { type: 'system', subtype: 'api_retry', error_status: 500 },
  { type: 'result', subtype: 'success', result: 'done', permission_denials: [{ tool_name: 'Bash' }] },
  { type: 'result', subtype: 'error_during_execution', is_error: true, stop_reason: 'refusal', errors: [refused] },
  { type: 'result', subtype: 'error_max_turns', is_error: true },
];

/** What the bridge's ACP client prints from inside the sandbox. */
export const ACP_EVENTS = [
  { type: 'session', id: 's', lost: refused },
  { type: 'step', kind: 'message', text: 'done' },
  { type: 'step', kind: 'command', text: 'ls', detail: 'a', begun: true },
  { type: 'failure', message: refused, exited: true },
  { type: 'end', stop: 'end_turn', answered: true },
];
