// Retries whose defaults have changed since the first call. test/core/agents/contract.test.ts has the plain ones.
import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeHome } from '../../support/bridge.js';
import { ROOT } from '../../support/cli.js';
import { openCodeHome } from '../agents/opencode/support.js';
import { fakeCodexHome } from './support.js';

const digest = (...fields) => createHash('sha256').update(JSON.stringify(fields)).digest('hex');

function storeAsReleased({ owner }, id, fingerprint) {
  owner.db.run('UPDATE jobs SET input_fingerprint = NULL, fingerprint = ? WHERE id = ?', fingerprint, id);
}

describe('a Codex retry', () => {
  async function followUpInFreshContext() {
    const home = await fakeCodexHome();
    const { job_id: resume_job_id } = await home.result(await home.submit('SAY:first'));
    const { context_id } = await home.client.call('bridge_context_create', { label: 'fresh' });
    const task = { prompt: 'SAY:second', resume_job_id, context_id, request_id: 'one', wait_seconds: 60 };
    const { job_id } = await home.client.call('codex_submit_task', task);
    return { ...home, task, job_id, retry: () => home.client.call('codex_submit_task', task) };
  }

  it('gets its job although the first call bound the context to a workspace, or the context has closed', async () => {
    const { client, task, job_id, retry } = await followUpInFreshContext();
    expect(await retry()).toMatchObject({ job_id, replayed: true });
    await client.call('bridge_context_close', { context_id: task.context_id });
    expect(await retry()).toMatchObject({ job_id, replayed: true, context_binding: 'bound' });
  });

  it('gets such a job that version 0.1.0 stored', async () => {
    const home = await followUpInFreshContext();
    const { task, job_id } = home;
    storeAsReleased(home, job_id, digest(task.prompt, null, 'read-only', null, null, task.resume_job_id));
    expect(await home.retry()).toMatchObject({ job_id, replayed: true });
    expect((await home.client.refusal('codex_submit_task', { ...task, prompt: 'other' })).code).toBe('conflict');
  });

  it('cannot move its job to a context that does not exist', async () => {
    const { client, task, job_id, stored } = await followUpInFreshContext();
    const elsewhere = { ...task, context_id: `ctx_${'0'.repeat(32)}` };
    expect((await client.refusal('codex_submit_task', elsewhere)).code).toBe('not_found');
    expect(stored(job_id).contextId).toBe(task.context_id);
  });
});

describe('an OpenCode retry', () => {
  async function firstCall(args = {}) {
    const execution = { allowed_models: ['p/a', 'p/b'] };
    const home = await openCodeHome(join(ROOT, 'test/chaos/fake-opencode.js'), { execution });
    const { job_id } = await home.run('SAY:done', { request_id: 'one', ...args });
    const reordered = { ...home.opencode.execution, allowed_models: ['p/b', 'p/a'] };
    const reorder = () => writeHome(dirname(home.home), { opencode: { ...home.opencode, execution: reordered } });
    return { ...home, job_id, reorder };
  }

  it.each(['this version', 'version 0.1.0'])('gets a job of %s after allowed_models is reordered', async (version) => {
    const home = await firstCall();
    const { job_id } = home;
    // A rollback looks for this one.
    const released = digest('SAY:done', home.workspace, 'p/a', null);
    expect(home.stored(job_id).fingerprint).toBe(released);
    if (version === 'version 0.1.0') storeAsReleased(home, job_id, released);

    home.reorder();
    expect(await home.submit('SAY:done', { request_id: 'one' })).toMatchObject({ job_id, replayed: true });
    expect((await home.refusal('SAY:done', { request_id: 'one', model: 'p/b' })).code).toBe('conflict');
  });

  it('may not leave out a model that the first call chose over the default', async () => {
    const home = await firstCall({ model: 'p/b' });
    expect((await home.refusal('SAY:done', { request_id: 'one' })).code).toBe('conflict');
  });
});
