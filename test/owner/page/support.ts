import { once } from 'node:events';
import { execa } from 'execa';
import { newOwnerPassword } from '../../../src/owner/auth/password.js';
import { ownerOf } from '../../commands/jobs/support.js';
import { LAUNCHER } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';

/** Runs `bridge ui` on a free port, with a new owner password. */
export async function startUi(home: string) {
  const password = newOwnerPassword(ownerOf(home).owner);
  const env = { PATH: process.env.PATH, HOME: scratch() };
  const ui = execa(process.execPath, [LAUNCHER, 'ui', '--port', '0', '--home', home], {
    env,
    extendEnv: false,
    reject: false,
  });
  closeLater(() => ui.kill() && ui);
  const [said] = await once(ui.stdout, 'data');
  return { url: /http:\S+\d/.exec(String(said))[0], password };
}

export function seedClient(owner, id: string, name: string) {
  const now = Date.now() / 1000;
  const sql =
    "INSERT INTO auth_grants (id, client, name, redirect_host, toolsets, created, renewed, expires) VALUES (?, ?, ?, 'chatgpt.com', 'core ask', ?, ?, ?)";
  owner.db.run(sql, `grant-${id}`, id, name, now, now, now + 3600);
}
