// Leaves a home with a draft that waits for its owner, made by the real Codex with the scripted model.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import { installedAgent } from '../support/agent-files.js';
import { connect } from '../support/bridge.js';
import { CODEX } from '../support/codex.js';
import { writeDraftHome } from '../support/drafts.js';
import { startScriptedModel } from '../support/scripted-model.js';

/** The workspace's files, before and after the draft. */
const BEFORE = { 'a.txt': 'one\n', 'gone.txt': 'old\n' };
const AFTER = { 'a.txt': 'one\ntwo\n', 'ใหม่.txt': 'new\n' };

const TASK = {
  title: 'Tidy up',
  prompt: 'RUN:echo two >> a.txt; echo new > ใหม่.txt; rm gone.txt\nSAY:tidied',
  request_id: 'draft-0',
  wait_seconds: 60,
};

export async function useDraft(folder) {
  const model = await startScriptedModel();
  const made = writeDraftHome(folder, model.url, { files: BEFORE, config: { toolsets: ['core', 'jobs'] } });
  const { home, workspace, env, config } = made;
  config.codex.binary = copyCodex(folder);
  // The home names no other program either.
  for (const section of ['opencode', 'claude', 'worker']) delete config[section];
  made.configure({ programs: undefined });
  const bridge = await connect(home, { env });
  try {
    const { job_id } = await bridge.call('job_start', TASK);
    const { state, answer, changes, draft } = await bridge.call('job_get', { job_id, wait_seconds: 60 });
    assert.equal(draft?.state, 'waiting', `The draft's job is ${state}.`);
    const { text: diff } = await bridge.call('job_get', { job_id, view: 'diff' });
    const summary = { job_id, state, answer, changes, draft: { state: draft.state } };
    return { home, facts: { workspace, task: TASK, summary, diff, before: BEFORE, after: AFTER } };
  } finally {
    await Promise.all([bridge.close(), model.close()]);
  }
}

/** A job keeps the path of its agent, and a fixture should not tell where its maker's checkout was. */
function copyCodex(folder) {
  const [from, to] = [installedAgent('node_modules/@openai'), join(folder, 'node_modules/@openai')];
  cpSync(from, to, { recursive: true });
  return join(to, relative(from, CODEX));
}
