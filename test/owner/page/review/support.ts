import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runCli } from '../../../support/cli.js';
import { writeDraftHome } from '../../../support/drafts.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { startScriptedModel } from '../../../support/scripted-model.js';
import { closeLater, serve } from '../../../support/setups.js';
import { startUi } from '../support.js';

export const numbered = (name, count = 30) =>
  Array.from({ length: count }, (_, n) => `const ${name}${n + 1} = ${n + 1};\n`).join('');

/** The built page over a git workspace with `files`, in which the real Codex makes drafts. */
export async function withDrafts(files) {
  const model = await startScriptedModel();
  closeLater(model.close);
  const made = writeDraftHome(scratch(), model.url, { files, config: { toolsets: ['core', 'jobs'] } });
  const { home, env, workspace, git } = made;
  git('config', 'user.name', 'Owner');
  git('config', 'user.email', 'owner@example.com');
  const ui = await startUi(home, { allow_approvals: true }, env);
  const client = await serve(home, { env });
  const get = (id) => client.call('job_get', { job_id: id, wait_seconds: 60 });
  const start = async (prompt, more = {}) =>
    (await client.call('job_start', { prompt, title: 'Tidy up', wait_seconds: 0, ...more })).job_id;
  return {
    ...made,
    model,
    ui,
    get,
    start,
    cli: (...args) => runCli([...args, '--home', home], { env }),
    read: (name) => readFileSync(join(workspace, name), 'utf8'),
    write: (changes) => writeFiles(workspace, changes),
    async draft(prompt, more = {}) {
      const id = await start(prompt, more);
      expect((await get(id)).state).toBe('completed');
      return id;
    },
  };
}

/** A file's row in the list. */
export function rowOf({ page }, name) {
  const row = page.locator('.files > li').filter({ has: page.locator('[aria-expanded] > span').getByText(name) });
  return { row, link: row.locator('[aria-expanded]'), tick: row.getByRole('checkbox') };
}

/** Posts a form again as the browser would, without the script that holds a second tap back. Gives the page it leads to. */
export function post({ page }, address, fields) {
  return page.evaluate(
    async ([address, fields]) => (await fetch(address, { method: 'POST', body: new URLSearchParams(fields) })).text(),
    [address, fields],
  );
}

/** As a browser sends them, with CRLF for each line break. */
export function fieldsOf({ page }, form) {
  return page
    .locator(form)
    .evaluate((element) => [...new FormData(element)].map(([name, value]) => [name, value.replace(/\r?\n/g, '\r\n')]));
}
