import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import type { Finding, Problem } from '../../core/base/check.js';
import { toBridgeError } from '../../core/base/errors.js';
import { clip } from '../../core/base/text/code-points.js';
import { dig, parseJson } from '../../core/base/text/json.js';
import { redactSecrets } from '../../core/base/text/redact.js';
import { MIB } from '../../core/base/text/sizes.js';
import { BARE_PATH } from '../../core/os/environment.js';
import { LAUNCHER, type LaunchLine } from '../../core/os/launch-line.js';
import { runProgram } from '../../core/os/run.js';

const TIMEOUT_MS = 30_000;

const clientInfo = { name: 'bridge doctor', version: '1' };

const MESSAGES = [
  { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/list' },
];

/** Starts a launch line as a client would, and asks for its tools. `advice` is for a line that does not work. */
export async function tryLaunchLine(launch: LaunchLine, advice: Omit<Problem, 'status' | 'detail'>): Promise<Finding> {
  const programs = [launch.command, ...launch.args.filter((word) => word.endsWith('/bin/run.js'))];
  const gone = programs.find((path) => isAbsolute(path) && !existsSync(path));
  const answer = gone ? `${gone} is gone.` : await countTools(launch).catch((cause) => toBridgeError(cause).message);
  if (typeof answer === 'string') return { status: 'FAIL', detail: `Its launch line fails: ${answer}`, ...advice };
  const other = programs.slice(1).find((launcher) => launcher !== LAUNCHER);
  return `Handshake done, ${answer} tools${other ? `, from the copy at ${other}` : ''}`;
}

/** The number of tools, or what went wrong. */
async function countTools({ command, args, env }: LaunchLine): Promise<number | string> {
  const { exitCode, stdout, stderr } = await runProgram(command, args, {
    env: { HOME: homedir(), PATH: BARE_PATH, ...env },
    cwd: '/',
    input: MESSAGES.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''),
    timeoutMs: TIMEOUT_MS,
    maxBytes: 16 * MIB,
  });
  const replies = stdout.toString().trim().split('\n').map(parseJson);
  const tools = replies.map((reply) => dig(reply, 'result', 'tools')).find(Array.isArray);
  if (tools) return replies.includes(undefined) ? 'It prints other text among its MCP messages.' : tools.length;
  return clip(redactSecrets(stderr.toString().trim()), 300) || `It ended with code ${exitCode}, and listed no tools.`;
}
