// Running OpenAI's tunnel-client.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { BridgeError, systemCode } from '../../../core/base/errors.js';
import { runProgram } from '../../../core/os/run.js';
import { candidates, findOnPath } from '../../../core/os/search-path.js';
import { startProgram } from '../../../core/os/start.js';
import { tieToThisProcess } from '../../../core/os/tie.js';
import { clientEnvironment } from './environment.js';

export const TUNNELS_PAGE = 'https://platform.openai.com/settings/organization/tunnels';

const TIMEOUT_MS = 60_000;
const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

export type ClientReply = { ok: boolean; output: string };

/** `asked` is true if a signal told us to stop the tunnel. `how` is tunnel-client's exit code or signal. */
export type ClientEnd = { asked: boolean; how: number | NodeJS.Signals };

export function findTunnelClient(): string | undefined {
  const path = [join(homedir(), '.local/bin'), process.env.PATH].join(delimiter);
  // Fall back to a copy in an untrusted folder, so that the error on starting it explains the refusal.
  return findOnPath('tunnel-client', path) ?? candidates('tunnel-client', path)[0];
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

/** Runs a short tunnel-client command, such as `init` or `doctor`, and masks the key in its output. */
export async function askTunnelClient(args: string[], key: string): Promise<ClientReply> {
  const options = { env: clientEnvironment(key), timeoutMs: TIMEOUT_MS };
  const { exitCode, stdout, stderr } = await runProgram(requireTunnelClient(), args, options);
  return { ok: exitCode === 0, output: `${stdout}${stderr}`.replaceAll(key, '[REDACTED]').trim() };
}

/** Runs tunnel-client until it ends. Stop signals are passed on to it, since systemd signals only this process. */
export async function attendTunnelClient(args: string[], key: string, adminSocket: string): Promise<ClientEnd> {
  const env = { ...clientEnvironment(key), HEALTH_UNIX_SOCKET: adminSocket };
  const launch = { file: requireTunnelClient(), args, env };
  const child = startProgram(tieToThisProcess(launch, 'TERM'), { stdio: ['ignore', 'inherit', 'inherit'] });
  let asked = false;
  const stop = (): void => {
    asked = true;
    child.kill('SIGTERM');
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    const [exitCode, signal] = await once(child, 'exit');
    return { asked, how: exitCode ?? signal };
  } catch (cause) {
    const message = `${launch.file} could not be started (${systemCode(cause)}).`;
    throw new BridgeError('unavailable', message, 'Check that it is built for this machine.', { cause });
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
