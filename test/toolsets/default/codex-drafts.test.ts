// codex_submit_task with mode "draft", in a home where the owner has chosen no agent and only the default toolset.
import { beforeAll, expect, it } from 'vitest';
import { startUi } from '../../owner/page/support.js';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { describeNeeding } from '../../support/needs.js';
import { USAGE } from '../../support/scripted-model/script.js';
import { serve } from '../../support/setups.js';
import { withDrafts } from '../jobs/support.js';

describeNeeding(DRAFT_NEEDS, 'a draft through the Codex tools', () => {
  let owner, client;
  const task = (prompt, more = {}) => ({ prompt, workspace: owner.workspace, mode: 'draft', ...more });

  beforeAll(async () => {
    owner = await withDrafts({ jobs: { agents: [] } });
    client = await serve(owner.home, { env: owner.env });
  });

  it('runs without approval, and is read, continued and listed like any Codex job', async () => {
    const { context_id } = await client.call('bridge_context_create', { label: 'Shop' });
    const first = task('RUN:echo two > a.txt\nSAY:Done.', { context_id, request_id: 'one', wait_seconds: 60 });
    const { job_id, ...reply } = await client.call('codex_submit_task', first);
    expect(reply).toMatchObject({
      ...{ status: 'completed', mode: 'draft', approval: null, answer: 'Done.', context_binding: 'bound' },
      ...{ changes: { changed: 1 }, draft: { state: 'waiting' }, next: expect.stringContaining('bridge jobs apply') },
    });
    expect(owner.read('a.txt')).toBe('one\n');
    expect(await client.call('codex_submit_task', first)).toMatchObject({ job_id, replayed: true });
    expect((await client.call('codex_task_result', { job_id, view: 'diff' })).output).toContain('+two');
    expect((await client.call('codex_task_result', { job_id })).output).toContain('"turn.completed"');
    expect(await client.call('bridge_context_status', { context_id })).toMatchObject({ codex_job_id: job_id });

    const follow = { prompt: 'SAY:Again.', resume_job_id: job_id, wait_seconds: 60 };
    expect((await client.refusal('codex_submit_task', follow)).action).toBe('Pass mode "draft".');
    const second = await client.call('codex_submit_task', { ...follow, mode: 'draft' });
    expect(second).toMatchObject({ answer: 'Again.', changes: { changed: 1 }, usage: { input_tokens: USAGE.input } });

    await owner.cli('jobs', 'discard', second.job_id, '--reason', 'Not now');
    expect((await client.call('codex_task_status', { job_id })).draft).toMatchObject({ reason: 'Not now' });
    expect((await client.call('codex_recent_tasks')).jobs).toMatchObject([
      { job_id: second.job_id, mode: 'draft' },
      { job_id, status: 'completed', policy_root: owner.workspace, request_id: 'one' },
    ]);
  });

  it('can be cancelled, and shares its request ids but no conversation with the other modes', async () => {
    const draft = task('HOLD:never', { request_id: 'held' });
    const { job_id } = await client.call('codex_submit_task', draft);
    await client.call('codex_cancel_task', { job_id });
    expect((await client.call('codex_task_status', { job_id, wait_seconds: 60 })).status).toBe('cancelled');
    expect((await client.refusal('codex_submit_task', { ...draft, mode: 'read-only' })).code).toBe('conflict');

    const inPlace = task('SAY:hi', { mode: 'workspace-write', request_id: 'in-place' });
    const waiting = await client.call('codex_submit_task', inPlace);
    expect((await client.refusal('codex_submit_task', { ...inPlace, mode: 'draft' })).code).toBe('conflict');
    const moved = await client.refusal('codex_submit_task', task('go', { resume_job_id: waiting.job_id }));
    expect(moved.message).toContain('cannot move to a draft');
  });

  it("takes a follow-up from the owner's page", async () => {
    const { job_id } = await client.call('codex_submit_task', task('RUN:echo two > a.txt', { wait_seconds: 60 }));
    const { url, password } = await startUi(owner.home, { allow_approvals: true }, owner.env);
    const headers = { origin: url, cookie: '' };
    const post = (path, fields) =>
      fetch(url + path, { method: 'POST', headers, body: new URLSearchParams(fields), redirect: 'manual' });
    [headers.cookie] = (await post('/sign-in', { password })).headers.get('set-cookie').split(';');
    const page = await (await fetch(`${url}/jobs/${job_id}`, { headers })).text();
    const [, seen] = /name="seen" value="([^"]+)"/.exec(page);

    const next = (await post(`/jobs/${job_id}/follow-up`, { seen, prompt: 'SAY:Again.' })).headers.get('location');
    expect(next).not.toContain(job_id);
    const result = await client.call('codex_task_result', { job_id: next.split('/').at(-1), wait_seconds: 60 });
    expect(result).toMatchObject({ answer: 'Again.', changes: { changed: 1 } });
  });

  it("follows Codex's policy", async () => {
    expect((await client.refusal('codex_submit_task', task('go', { model: 'other' }))).code).toBe('policy_denied');
    await owner.cli('config', 'set', 'codex.enabled', 'false');
    expect((await client.refusal('codex_submit_task', task('go'))).code).toBe('not_configured');
  });
});
