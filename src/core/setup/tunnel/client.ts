// Running OpenAI's tunnel-client.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import which from 'which';
import { BridgeError, systemCode } from '../../errors.js';
import type { Environment } from '../../policy/environment.js';
import { runProgram } from '../../process/run.js';
import { startProgram } from '../../process/start.js';
import { KEY_VARIABLE } from './key.js';

export const TUNNELS_PAGE = 'https://platform.openai.com/settings/organization/tunnels';

const TIMEOUT_MS = 60_000;
const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

export type ClientReply = { ok: boolean; output: string };

export function findTunnelClient(): string | undefined {
  const path = [join(homedir(), '.local/bin'), process.env.PATH].join(delimiter);
  return which.sync('tunnel-client', { path, nothrow: true }) ?? undefined;
}

export function requireTunnelClient(): string {
  const program = findTunnelClient();
  if (program) return program;
  throw new BridgeError('unavailable', "OpenAI's tunnel-client was not found, or cannot be run.", adviseInstalling());
}

/** A browser saves a download without its execute bit. */
export function adviseInstalling(): string {
  return existsSync(join(homedir(), '.local/bin/tunnel-client')) && !findTunnelClient()
    ? 'Run: chmod +x ~/.local/bin/tunnel-client'
    : `Download tunnel-client from ${TUNNELS_PAGE} into ~/.local/bin.`;
}

/** Runs one of its short commands. */
export async function askTunnelClient(args: string[], key: string): Promise<ClientReply> {
  const options = { env: environment(key), timeoutMs: TIMEOUT_MS };
  const { exitCode, stdout, stderr } = await runProgram(requireTunnelClient(), args, options);
  return { ok: exitCode === 0, output: `${stdout}${stderr}`.replaceAll(key, '[REDACTED]').trim() };
}

/** Runs it until it ends, and returns its exit code. A request to stop is passed on, since systemd signals only us. */
export async function attendTunnelClient(args: string[], key: string): Promise<number> {
  const launch = { file: requireTunnelClient(), args, env: environment(key) };
  const child = startProgram(launch, { stdio: ['ignore', 'inherit', 'inherit'] });
  let stopped = false;
  const stop = (): void => {
    stopped = true;
    child.kill('SIGTERM');
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    const [exitCode] = await once(child, 'exit');
    return stopped ? 0 : (exitCode ?? 1);
  } catch (cause) {
    const message = `${launch.file} could not be started (${systemCode(cause)}).`;
    throw new BridgeError('unavailable', message, 'Check that it is built for this machine.', { cause });
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

/** Its own settings pass through. So does the rest: `serve` inherits it, and jobs need their providers' keys. */
function environment(key: string): Environment {
  return { MCP_STDIO_SEND_INITIALIZED_NOTIFICATION: 'true', ...(process.env as Environment), [KEY_VARIABLE]: key };
}
