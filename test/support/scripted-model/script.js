// Reads the script in a conversation. A turn is `{ role, text }`; tool calls and results have roles `call` and `tool`.

const MARKER = /^[ \t]*(RUN|WRITE|CALL|HOLD|SLEEP|SAY|BIG|REFUSE|FAIL|DROP):(.*)$/gm;
const TOOL_STEPS = new Set(['RUN', 'WRITE', 'CALL']);
const WAIT_STEPS = new Set(['HOLD', 'SLEEP']);
const DONE = { kind: 'SAY', arg: 'done', waits: [] };

export const USAGE = { input: 100, output: 10, total: 110 };

export const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

/** The step after those that the newest script has results for, with the waits that come before it. */
export function nextStep(turns) {
  if (asksForTitle(turns)) return { kind: 'TITLE', arg: 'Scripted job', waits: [] };
  const start = turns.findLastIndex(({ role, text }) => role === 'user' && text.match(MARKER));
  const since = turns.slice(start);
  // A follow-up without markers must not play an answered script again.
  if (start < 0 || since.some(({ role }) => role === 'assistant')) return DONE;

  let results = since.filter(({ role }) => role === 'tool').length;
  let waits = [];
  for (const [, kind, rest] of turns[start].text.matchAll(MARKER)) {
    const step = { kind, arg: rest.trim() };
    if (WAIT_STEPS.has(kind)) waits.push(step);
    else if (TOOL_STEPS.has(kind) && results-- > 0) waits = [];
    else return { ...step, waits };
  }
  return { ...DONE, waits };
}

/** OpenCode sends the prompt a second time, to have the conversation named. */
function asksForTitle([first]) {
  return first?.role === 'system' && /title generator|^You name conversations/.test(first.text);
}

/** Turns a step into `{ text, refused? }` or `{ tool, args }`, using only tools that the agent offered. */
export function replyFor({ kind, arg }, tools) {
  if (TOOL_STEPS.has(kind)) {
    const call = toolCall(kind, arg, tools);
    return call.tool ? call : { text: `no tool for ${kind}` };
  }
  return kind === 'BIG' ? { text: 'x'.repeat(Number(arg)) } : { text: arg, refused: kind === 'REFUSE' };
}

function toolCall(kind, arg, tools) {
  const named = (...names) => tools.find(({ name }) => names.includes(name));
  const [, head, tail] = arg.match(/^(\S*)\s*(.*)$/);
  if (kind === 'CALL') {
    return { tool: named(head) ?? tools.find(({ name }) => name?.endsWith(head)), args: JSON.parse(tail || '{}') };
  }
  const codexShell = named('exec_command');
  if (codexShell) {
    return { tool: codexShell, args: { cmd: kind === 'RUN' ? arg : addFile(head, tail), yield_time_ms: 30_000 } };
  }
  if (kind === 'RUN')
    return { tool: named('bash', 'shell', 'terminal', 'Bash', 'run_shell_command'), args: { command: arg } };
  const tool = named('write', 'Write', 'write_file');
  const pathKey = ['filePath', 'file_path'].find((key) => tool?.parameters.properties[key]) ?? 'path';
  return { tool, args: { [pathKey]: head, content: `${tail}\n` } };
}

function addFile(path, line) {
  return `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\nPATCH`;
}
