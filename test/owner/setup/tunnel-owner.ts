// An owner whose tunnel-client is the fake, in a home with spaces and quotes.
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect } from 'vitest';
import { LAUNCHER, ROOT } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { newOwner } from './owner.js';

export const ID = `tunnel_${'a1'.repeat(16)}`;
export const KEY = 'sk-runtime-key-of-the-tunnel';
export const UNIT = 'hermes-bridge-tunnel.service';

export function tunnelOwner({ env = {}, ...options } = {}) {
  const socket = join(scratch(), 's');
  const name = `Ada O'Neil "A" $HOME 100%`;
  const owner = newOwner({ name, env: { FAKE_TUNNEL_SOCKET: socket, ...env }, ...options });
  owner.link('tunnel-client', join(ROOT, 'test/support/fake-tunnel-client.js'));
  const calls = () =>
    owner
      .read('tunnel-client-calls')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  /** Starts a command that runs the tunnel, and waits until calls can be made. */
  async function start(args = [LAUNCHER, 'tunnel', 'run']) {
    rmSync(join(owner.user, 'tunnel-client-ready'), { force: true });
    const child = execa(process.execPath, args, { env: owner.env, extendEnv: false, reject: false });
    closeLater(() => child.kill());
    await expect.poll(() => owner.read('tunnel-client-ready')).toBeTruthy();
    return { child, client: calls().at(-1).pid, ...JSON.parse(owner.read('tunnel-client-ready')) };
  }

  /** A request as ChatGPT's side would deliver it. */
  async function request(method: string, params = {}) {
    const connection = connect(socket);
    connection.write(`${JSON.stringify({ jsonrpc: '2.0', id: 0, method, params })}\n`);
    return JSON.parse(await text(connection));
  }

  return { ...owner, calls, start, request };
}
