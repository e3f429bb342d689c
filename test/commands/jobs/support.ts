import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { appendText } from '../../../src/core/jobs/texts.js';
import { answerRequest, requestOf } from '../../../src/owner/inbox/inbox.js';
import { writeHome } from '../../support/bridge.js';
import { LAUNCHER, runCli } from '../../support/cli.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { closeLater, serve } from '../../support/setups.js';

export const FAKE_CODEX = fileURLToPath(new URL('../../support/fake-codex.js', import.meta.url));

/** The owner of a home: in this process, as a script, and at a terminal. */
export function ownerOf(home: string) {
  return {
    home,
    owner: new Bridge(locateHome(home)),
    cli: (...args: string[]) => runCli([...args, '--home', home]),
    terminal(...args: string[]) {
      const terminal = runOnTerminal(process.execPath, [LAUNCHER, ...args, '--home', home], {
        env: { HOME: scratch() },
      });
      closeLater(terminal.close);
      return terminal;
    },
  };
}

/** A bridge whose fake Codex may write in any folder that `project` makes. */
export async function withWriteJobs(binary = FAKE_CODEX) {
  const root = scratch();
  const home = writeHome(scratch(), {
    codex: { binary, workspaces: [{ path: root, max_concurrency: 8 }] },
  });
  const client = await serve(home);
  const { owner, ...commands } = ownerOf(home);
  const submit = async (workspace: string, prompt: string, more = {}) =>
    (await client.call('codex_submit_task', { workspace, prompt, mode: 'workspace-write', ...more })).job_id;
  const start = async (workspace: string, prompt: string, more = {}) => {
    const id = await submit(workspace, prompt, more);
    await answerRequest(owner, await requestOf(owner, readJob(owner, id)), 'approved');
    return id;
  };
  const end = async (id: string) => {
    await client.call('codex_task_status', { job_id: id, wait_seconds: 60 });
    return id;
  };
  const run = async (workspace: string, prompt: string, more = {}) => end(await start(workspace, prompt, more));
  const project = (files = {}) => {
    const folder = mkdtempSync(join(root, 'project-'));
    writeFiles(folder, files);
    return folder;
  };
  return { ...commands, owner, client, project, submit, start, end, run };
}

/** A file for `HOLD:`, and the way to let the job go on. */
export function gate() {
  const path = join(scratch(), 'open');
  return { path, open: () => writeFileSync(path, '') };
}

/** Stores a job that ended `daysAgo`, without running anything. */
export function seedJob(owner: Bridge, id: string, fields = {}) {
  const { agent = 'codex', state = 'completed', nativeId = null, daysAgo = 0, texts = { prompt: 'A task' } } = fields;
  const time = Date.now() / 1000 - daysAgo * 86_400;
  owner.db.transaction(() => {
    owner.db.run(
      `INSERT INTO jobs (id, agent, state, caller, fingerprint, native_id, spec, max_runtime_seconds, created, finished, outcome)
       VALUES (?, ?, ?, 'seed', '', ?, '{}', 60, ?, ?, ?)`,
      ...[id, agent, state, nativeId, time, time, JSON.stringify({ state })],
    );
    for (const [kind, text] of Object.entries(texts)) appendText(owner, id, kind, text);
  });
  return readJob(owner, id);
}
