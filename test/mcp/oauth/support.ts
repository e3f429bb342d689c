import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import writeFileAtomic from 'write-file-atomic';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { newOwnerPassword } from '../../../src/owner/auth/password.js';
import { writeHome } from '../../support/bridge.js';
import { rpc, startHttp } from '../../support/http.js';
import { ISSUER, Visitor } from '../../support/oauth.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';

const surroundings = scratch({ clock: 'null', internet: '{}', dialled: '' });

/** A home with public clients switched on. */
export function oauthHome({ auth = {}, ...config } = {}) {
  const folder = scratch();
  const home = writeHome(folder, {
    toolsets: ['core', 'ask'],
    hermes_env: join(folder, 'no-hermes/.env'),
    auth: { issuer: ISSUER, public_clients: true, ...auth },
    ...config,
  });
  const bridge = new Bridge(locateHome(home));
  return { home, bridge, password: newOwnerPassword(bridge) };
}

/** The built server, on a new home. `bridge` lets a test look into that home. */
export async function oauthServer(config = {}) {
  const made = oauthHome(config);
  return { ...made, ...(await serveBuilt(made.home)) };
}

export async function serveBuilt(home, args = []) {
  const preload = new URL(`surroundings.js?${new URLSearchParams({ folder: surroundings })}`, import.meta.url);
  const { port, close } = await startHttp(home, { args, env: { NODE_OPTIONS: `--import=${preload}` } });
  closeLater(close);
  return {
    port,
    visitor: (settings = {}) => new Visitor(port, settings),
    statusFor: async (token) => (await rpc(port, token, 'ping')).status,
  };
}

/** Stops the clock at `ms` until the test ends, in this process and in the servers. */
export function stopClockAt(ms) {
  vi.setSystemTime(ms);
  tell('clock', ms);
  onTestFinished(() => {
    vi.useRealTimers();
    tell('clock', null);
  });
}

export function pass(seconds) {
  stopClockAt(Date.now() + seconds * 1000);
}

/** What the servers find in place of the internet: `documents` by URL, and `addresses` by host name. */
export function publish(internet) {
  tell('internet', internet);
}

/** The host name of each connection that the servers asked for. */
export function dialled() {
  return readFileSync(join(surroundings, 'dialled'), 'utf8').split('\n').slice(0, -1);
}

/** In one step, since a server may be reading. */
function tell(name, value) {
  writeFileAtomic.sync(join(surroundings, name), JSON.stringify(value), { fsync: false });
}
