// One OpenSSH child that forwards a free loopback port to the broker.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { steadyMs } from '../../../core/base/clock.js';
import { configuredPath } from '../../../core/base/config/load.js';
import type { Config } from '../../../core/base/config/schema.js';
import { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { basicEnvironment } from '../../../core/os/environment.js';
import { findProgram } from '../../../core/os/find.js';
import { accepts, freePort } from '../../../core/os/http/ports.js';
import { identify, type ProcessId } from '../../../core/os/identity.js';
import { runProgram } from '../../../core/os/run.js';
import { type Launch, startProgram } from '../../../core/os/start.js';

export type SshSettings = Config['gateway']['client']['ssh'];

export type Forward = { port: number; close(): void };

const READY_TIMEOUT_MS = 30_000;

/** Options on the command line win over the owner's SSH settings, so none of these can be relaxed there. */
const OPTIONS = [
  'StrictHostKeyChecking=yes',
  'NoHostAuthenticationForLocalhost=no',
  'BatchMode=yes',
  'ExitOnForwardFailure=yes',
  'ConnectTimeout=10',
  'ServerAliveInterval=15',
  'ServerAliveCountMax=3',
  'ClearAllForwardings=no',
  'ControlMaster=no',
  'ControlPath=none',
  'ForkAfterAuthentication=no',
  'RemoteCommand=none',
  'ForwardAgent=no',
  'ForwardX11=no',
  'Tunnel=no',
  'PermitLocalCommand=no',
];

/** `target` is host:port as the SSH host sees it. `onStart` gets ssh's id at once, for cleanup after a crash. */
export async function openForward(
  { home }: Bridge,
  ssh: SshSettings,
  target: string,
  onStart?: (child: ProcessId) => void,
): Promise<Forward> {
  const file = findProgram(home, ssh.binary);
  if (!file) throw new BridgeError('unavailable', `${ssh.binary} was not found.`, "Install OpenSSH's client.");
  const args = [
    ...(ssh.config_file ? ['-F', configuredPath(home, ssh.config_file)] : []),
    ...(ssh.identity_file ? ['-i', configuredPath(home, ssh.identity_file)] : []),
    ...(ssh.port ? ['-p', String(ssh.port)] : []),
    ...OPTIONS.flatMap((option) => ['-o', option]),
  ];
  const launch = { file, args, env: basicEnvironment(['SSH_AUTH_SOCK']) };
  const host = ssh.host ?? '';
  await refuseOtherForwards(launch, host);

  // If another process takes the port first, ssh exits, and TLS keeps our token from that process.
  const port = await freePort();
  const forward = ['-N', '-T', '-L', `127.0.0.1:${port}:${target}`, '--', host];
  const child = startProgram({ ...launch, args: [...args, ...forward] }, { stdio: ['ignore', 'ignore', 'pipe'] });
  const id = identify(child.pid);
  if (id) onStart?.(id);
  let said = '';
  let ended = false;
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-2000);
  });
  const close = (): void => void child.kill('SIGTERM');
  const noteEnd = (): void => {
    ended = true;
    process.off('exit', close);
  };
  process.once('exit', close);
  child.once('close', noteEnd).once('error', noteEnd);

  for (const giveUpAt = steadyMs() + READY_TIMEOUT_MS; !ended && steadyMs() < giveUpAt; await sleep(25)) {
    if (await accepts('127.0.0.1', port)) return { port, close };
  }
  close();
  throw sshFailure(host, said);
}

async function refuseOtherForwards({ file, args, env }: Launch, host: string): Promise<void> {
  const { exitCode, stdout, stderr } = await runProgram(file, [...args, '-G', '--', host], { env });
  if (exitCode !== 0) throw sshFailure(host, stderr.toString());
  if (!/^(local|remote|dynamic)forward /m.test(stdout.toString())) return;
  const message = `The SSH settings for ${host} forward other ports, which the tunnel would keep open.`;
  throw new BridgeError('config_invalid', message, 'Give the gateway an alias of its own, without forwards.');
}

function sshFailure(host: string, said: string): BridgeError {
  const last = said.trim().split(/\r?\n/).at(-1)?.replace(/\.$/, '') || 'no answer';
  const action = `Check that \`ssh ${host}\` logs in without asking anything, about the host key or a password.`;
  return new BridgeError('unavailable', `SSH to ${host} failed (${clip(last, 200)}).`, action);
}
