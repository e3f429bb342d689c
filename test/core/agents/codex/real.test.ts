import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { auditEvents, confirmOnTerminal } from '../../../support/bridge.js';
import { runCli } from '../../../support/cli.js';
import { startScriptedModel } from '../../../support/scripted-model.js';
import { closeLater, serve, withCodex } from '../../../support/setups.js';

describe('real Codex', () => {
  let model;
  let bridge;
  let home;
  let env;
  let workspace;

  beforeAll(async () => {
    model = await startScriptedModel();
    closeLater(model.close);
    const policy = { allowed_models: ['other-model'], allowed_reasoning_efforts: ['high'] };
    ({ bridge, home, env, workspace } = await withCodex(model.url, { policy, files: { 'read.txt': 'สวัสดี\n' } }));
  });

  const submit = (prompt, more = {}) =>
    bridge.call('codex_submit_task', { prompt, workspace, wait_seconds: 60, ...more });
  const result = (job_id, more = {}) => bridge.call('codex_task_result', { job_id, wait_seconds: 60, ...more });

  it('passes codex-doctor, which starts the sandbox', async () => {
    const doctor = await runCli(['codex-doctor', '--json', '--home', home], { env });
    expect(doctor.json()).toMatchObject({ version: 'codex-cli 0.177.3', sandbox: 'verified' });
  });

  it('runs a read-only job that can read and cannot write', async () => {
    const { job_id } = await submit('RUN: cat read.txt\nRUN: touch shell.txt\nWRITE: patch.txt text\nSAY: tried');
    const job = await result(job_id);

    expect(job).toMatchObject({ status: 'completed', mode: 'read-only', exit_code: 0, answer: 'tried' });
    expect(job.usage).toMatchObject({ input_tokens: 400, output_tokens: 40 });
    expect(job.output).toContain('สวัสดี');
    expect(readdirSync(workspace)).toEqual(['read.txt']);
  });

  it("marks a job's commands, so that one which has lost its parent can still be ended", async () => {
    // These are the variables that it was started with, which Codex's helpers have too.
    const { job_id } = await submit('RUN: xargs -0 < /proc/$$/environ; true\nSAY: done');
    expect((await result(job_id)).output).toContain(`BRIDGE_JOB=${job_id}`);
  });

  it('changes nothing until the owner approves on a terminal', async () => {
    const prompt = 'WRITE: approved.txt hello\nSAY: written';
    const { job_id, status, next } = await submit(prompt, { mode: 'workspace-write' });
    expect([status, next]).toEqual(['pending_local_approval', expect.stringContaining(`codex-approve ${job_id}`)]);

    expect((await runCli(['codex-approve', job_id, '--home', home], { input: 'APPROVE\n' })).exitCode).toBe(1);
    expect((await confirmOnTerminal(home, ['codex-approve', job_id], 'yes')).output).toContain('Nothing was sent');
    expect(model.requestsWith('approved.txt')).toEqual([]);
    expect(existsSync(join(workspace, 'approved.txt'))).toBe(false);

    const { exit, output } = await confirmOnTerminal(home, ['codex-approve', job_id], 'APPROVE');
    expect([exit, output]).toEqual([0, expect.stringContaining('│ WRITE: approved.txt hello')]);
    expect(await result(job_id)).toMatchObject({ status: 'completed', answer: 'written' });
    expect(readFileSync(join(workspace, 'approved.txt'), 'utf8')).toBe('hello\n');
    expect(auditEvents(home)).toContainEqual(expect.objectContaining({ action: 'approve', subject: job_id }));
  });

  it('continues a conversation with its model, and asks again before a follow-up writes', async () => {
    const first = await submit('Remember 4711.\nSAY: remembered', { model: 'other-model', reasoning_effort: 'high' });
    const follow = { resume_job_id: first.job_id, workspace: null };
    const second = await submit('Which number?\nSAY: recalled', follow);

    expect(second).toMatchObject({ answer: 'recalled', usage: { input_tokens: 100 } });
    const [{ text, body }] = model.requestsWith('Which number?');
    expect(text).toContain('Remember 4711.');
    expect(body).toMatchObject({ model: 'other-model' });

    const third = await submit('WRITE: follow.txt up', { ...follow, mode: 'workspace-write' });
    expect(third.status).toBe('pending_local_approval');
    await confirmOnTerminal(home, ['codex-deny', third.job_id], 'DENY');
    expect((await result(third.job_id)).terminal).toMatchObject({ transition_reason: 'approval_denied' });
    expect(existsSync(join(workspace, 'follow.txt'))).toBe(false);
  });

  it('bounds a long answer, and pages all of it', async () => {
    const job = await submit('BIG: 30000');
    expect([job.answer.length, job.answer_truncated]).toEqual([8000, true]);
    expect(await result(job.job_id, { view: 'answer', offset: 24_000 })).toMatchObject({
      output: 'x'.repeat(6000),
      total_chars: 30_000,
      next_offset: null,
    });
  });

  it('gives the cause of a failure in plain words', async () => {
    expect(await submit('FAIL: 401')).toMatchObject({ status: 'failed', cause: expect.stringContaining('401') });
  });

  it('works in a folder below the allowed one, and cancels a job', async () => {
    const below = join(workspace, 'with space');
    mkdirSync(below);
    const { job_id } = await submit('HOLD: cancel\nSAY: never', { workspace: below, wait_seconds: 0 });
    await model.reached('cancel');
    expect((await bridge.call('codex_task_status', { job_id, wait_seconds: 1 })).status).toBe('running');

    await bridge.call('codex_cancel_task', { job_id });
    expect(await result(job_id)).toMatchObject({ status: 'cancelled', workspace: below });
  });

  it('finishes a job after serve is killed, and does not run its retry', async () => {
    const task = { request_id: 'killed', prompt: 'HOLD: killed\nSAY: survived', workspace };
    const doomed = await serve(home, { env });
    const { job_id } = await doomed.call('codex_submit_task', task);
    await model.reached('killed');
    await doomed.kill();
    model.release('killed');

    const next = await serve(home, { env });
    expect(await next.call('codex_submit_task', task)).toMatchObject({ job_id, replayed: true });
    expect(await next.call('codex_task_result', { job_id, wait_seconds: 60 })).toMatchObject({ answer: 'survived' });
    expect(model.requestsWith('HOLD: killed')).toHaveLength(1);
    expect((await next.refusal('codex_submit_task', { ...task, prompt: 'other' })).code).toBe('conflict');
  });
});
