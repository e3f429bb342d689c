import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli } from '../../../support/cli.js';
import { CODEX } from '../../../support/codex.js';
import { query } from '../../../support/processes.js';
import { scratch } from '../../../support/scratch.js';
import { withFakeHermes } from '../../../support/setups.js';

async function withContext(options = {}) {
  const setup = await withFakeHermes(options);
  const { context_id } = await setup.bridge.call('bridge_context_create', { label: '  งาน  ' });
  return { ...setup, context_id, read: () => setup.bridge.call('bridge_context_status', { context_id }) };
}

describe('a context', () => {
  it('carries a Hermes conversation, and still recognises a retry of its first turn', async () => {
    const { hermes, bridge, context_id, read } = await withContext({ autoComplete: true });
    const task = { prompt: 'first', request_id: 'one', context_id, wait_seconds: 60 };
    const first = await bridge.call('hermes_submit_task', task);
    const second = await bridge.call('hermes_submit_task', { ...task, prompt: 'second', request_id: 'two' });

    expect(second).toMatchObject({ context_id, context_binding: 'bound', session_id: first.session_id });
    expect(await bridge.call('hermes_submit_task', task)).toMatchObject({
      run_id: first.run_id,
      replayed_locally: true,
    });
    expect(await read()).toMatchObject({
      label: 'งาน',
      hermes_run_id: second.run_id,
      hermes_session_id: first.session_id,
    });
    expect(hermes.runs).toHaveLength(2);
  });

  it('keeps to the workspace of its first Codex job', async () => {
    const [workspace, other] = [scratch(), scratch()];
    const config = { codex: { binary: CODEX, allowed_workspaces: [workspace, other] } };
    const { bridge, context_id, read } = await withContext({ config });
    // Write jobs, which are withdrawn before Codex starts.
    const task = { prompt: 'go', mode: 'workspace-write', context_id };
    const jobs = [
      await bridge.call('codex_submit_task', { ...task, workspace }),
      await bridge.call('codex_submit_task', task),
    ];

    expect(await read()).toMatchObject({ codex_workspace: workspace, codex_job_id: jobs[1].job_id });
    expect((await bridge.refusal('codex_submit_task', { ...task, workspace: other })).code).toBe('conflict');
    for (const { job_id } of jobs) await bridge.call('codex_cancel_task', { job_id });
  });

  it('that closes during a submit still lets the caller have its run', async () => {
    const { hermes, bridge, context_id, read } = await withContext({ autoComplete: true });
    const held = hermes.holdNextReply();
    const submit = bridge.call('hermes_submit_task', { prompt: 'go', request_id: 'one', context_id });
    await held.reached;
    await bridge.call('bridge_context_close', { context_id });
    held.release();

    expect(await submit).toMatchObject({
      run_id: hermes.runs[0].id,
      context_binding: 'closed_rejected',
      context_binding_note:
        'Context was closed before binding. The task remains owned by this bridge. Do not resubmit; retrieve it by its existing identifiers.',
    });
    expect((await read()).hermes_run_id).toBeNull();
    expect((await bridge.refusal('bridge_context_close', { context_id })).code).toBe('conflict');
    expect((await bridge.refusal('hermes_submit_task', { prompt: 'go', request_id: 'two', context_id })).code).toBe(
      'conflict',
    );
  });

  it('needs a label of one short line, and only warns at the soft cap', async () => {
    const { bridge } = await withContext({ config: { contexts: { soft_cap: 2 } } });
    for (const label of [' ', 'a\nb', 'a\0', '😀'.repeat(81)]) {
      expect((await bridge.refusal('bridge_context_create', { label })).code).toBe('invalid_argument');
    }
    const create = async () => (await bridge.call('bridge_context_create', { label: '😀'.repeat(80) })).registry;
    expect(await create()).toMatchObject({
      rows_lower_bound: 2,
      count_capped: false,
      warning: 'context_soft_cap_reached',
    });
    await create();
    expect(await create()).toMatchObject({ rows_lower_bound: 3, count_capped: true });
    expect((await bridge.call('bridge_context_recent')).contexts).toHaveLength(4);
  });
});

describe('context-prune-preview', () => {
  const preview = (...args) => runCli(['context-prune-preview', ...args]);

  it('counts old, closed, unused contexts and deletes none', async () => {
    const { bridge, home } = await withContext();
    for (const label of ['old', 'old', 'used', 'recent']) {
      const { context_id } = await bridge.call('bridge_context_create', { label });
      await bridge.call('bridge_context_close', { context_id });
    }
    query(home, "UPDATE contexts SET closed = closed - 31 * 86400 WHERE label != 'recent'");
    query(home, "UPDATE contexts SET codex_job_id = 'codex_1' WHERE label = 'used'");

    const state = ['--state-dir', join(home, 'state')];
    expect((await preview(...state)).json()).toMatchObject({
      mode: 'preview_only',
      candidate_count: 2,
      has_more: false,
    });
    expect((await preview(...state, '--limit', '1')).json()).toMatchObject({ candidate_count: 1, has_more: true });
    expect(query(home, 'SELECT * FROM contexts')).toHaveLength(5);
  });

  it.each([
    [['--apply'], 2, 'Invalid context preview arguments.'],
    [['--older-than-days', '29'], 2, 'Invalid context preview arguments.'],
    [[], 1, 'Context preview is unavailable.'],
  ])('answers %j on stdout, echoing no input', async (args, exitCode, error) => {
    expect(await preview('--state-dir', scratch(), ...args)).toMatchObject({
      exitCode,
      stdout: JSON.stringify({ ok: false, error }),
    });
  });
});
