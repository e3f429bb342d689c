import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import writeFileAtomic from 'write-file-atomic';
import { newOwnerPassword } from '../../../src/owner/auth/password.js';
import { ownerOf } from '../../commands/jobs/support.js';
import { openTab } from '../../support/browser.js';
import { LAUNCHER } from '../../support/cli.js';
import { startHttpsProxy } from '../../support/https-proxy.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';

/**
 * Runs the built `bridge ui` behind an HTTPS proxy, with a new owner password. `ui` is added to the home's settings, and
 * `configure` changes them later. `signIn(view)` gives a tab that is signed in.
 */
export async function startUi(home: string, ui = {}, env = {}) {
  const proxy = await startHttpsProxy();
  closeLater(proxy.close);
  const configure = (settings) => {
    const config = JSON.parse(readFileSync(join(home, 'bridge-config.json'), 'utf8'));
    writeFileAtomic.sync(
      join(home, 'bridge-config.json'),
      JSON.stringify({ ...config, ui: { ...config.ui, ...settings } }),
    );
  };
  configure({ origin: proxy.origin, ...ui });
  const password = newOwnerPassword(ownerOf(home).owner);
  const server = execa(process.execPath, [LAUNCHER, 'ui', '--port', '0', '--home', home], {
    env: { PATH: process.env.PATH, HOME: scratch(), ...env },
    extendEnv: false,
    reject: false,
  });
  closeLater(() => server.kill() && server);
  const [said] = await once(server.stdout, 'data');
  const url = /http:\S+\d/.exec(String(said))[0];
  proxy.port = Number(new URL(url).port);

  async function signIn(view, options = {}) {
    const tab = await openTab(view, view.proxied ? proxy.origin : url, options);
    await tab.page.goto('/');
    await tab.type('Owner password', password);
    await tab.press('Sign in');
    await tab.shows('Sign out');
    return tab;
  }
  return { url, password, proxy, pid: server.pid, configure, signIn };
}

export function seedClient(owner, id: string, name: string) {
  const now = Date.now() / 1000;
  const sql =
    "INSERT INTO auth_grants (id, client, name, redirect_host, toolsets, created, renewed, expires) VALUES (?, ?, ?, 'chatgpt.com', 'core ask', ?, ?, ?)";
  owner.db.run(sql, `grant-${id}`, id, name, now, now, now + 3600);
}
