import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { runCli } from '../../support/cli.js';
import { startFakeHermes } from '../../support/fake-hermes.js';
import { query } from '../../support/processes.js';
import { Legacy } from '../../support/release-legacy.js';
import { scratch } from '../../support/scratch.js';
import { closeLater, serve } from '../../support/setups.js';
import {
  auditLines,
  codexId,
  codexJob,
  context,
  importAll,
  jsonLines,
  newHome,
  openCodeId,
  openCodeJob,
  run,
  THEN,
} from './fixture.js';

/** What hermes-mcp-bridge stores for the prompt "héllo": in session s1, and for p/m in /home/user/project. */
const HERMES_FINGERPRINT = '0a5c346c05ab76e439ed61bfd6a1872d11a89645b19b88ce4868aaa1796db891';
const OPENCODE_FINGERPRINT = 'db3818aeab462efde0e0d149246809615abc720e5e45d4a741a20c365b5ee69b';

const USAGE = { input_tokens: 7, output_tokens: 3, total_tokens: 10 };
const LONG_ANSWER = '😀 ตอบ '.repeat(5000);
const CODEX_LOG = jsonLines(
  { type: 'thread.started', thread_id: '0199a213-81c0-7800-8aa1-bbab2a035a53' },
  { type: 'item.completed', item: { type: 'agent_message', text: 'Codex said so' } },
  { type: 'turn.completed', usage: { input_tokens: 5 } },
);
const OPENCODE_LOG = jsonLines({ type: 'text', part: { type: 'text', text: 'OpenCode said so' } });

describe.each(['oldest', 'newest'] as const)('an import of the %s columns', (columns) => {
  const newest = columns === 'newest';
  const home = newHome();
  let hermes;
  let legacy: Legacy;
  let untouched;
  let report;
  let bridge;
  let unfinished;

  beforeAll(async () => {
    hermes = await startFakeHermes();
    closeLater(hermes.stop);
    const startRun = async (body) => {
      const headers = { authorization: `Bearer ${hermes.key}` };
      await fetch(`${hermes.url}/v1/runs`, { method: 'POST', headers, body: JSON.stringify(body) });
      return hermes.nextRun();
    };
    (await startRun({ input: 'héllo', session_id: 's1' })).complete();
    unfinished = await startRun({ input: 'Go on' });

    const olderCopy = scratch({ [`${codexId(2)}.jsonl`]: 'from the older copy\n' });
    const execution = { enabled: true, allowed_workspaces: [scratch()], allowed_models: ['p/m'] };
    const opencode = { enabled: true, binary: process.execPath, execution };
    const model = { requested_model: 'big', requested_model_options: '{"service_tier":"flex"}', reported_model: 'm' };
    const completed = { status: 'completed', output: LONG_ANSWER, usage: USAGE, session_id: 's1', model: 'm' };
    const observed = { transition_actor: 'worker', transition_reason: 'process_exit_observed', model: 'gpt' };
    const neverRan = { started: null, finished: null, exit_code: null, mode: 'workspace-write' };
    legacy = new Legacy({ api_url: hermes.url, hermes_env: 'hermes/.env', opencode }, columns)
      .store(
        'runs',
        run('done', completed, { fingerprint: HERMES_FINGERPRINT, session_id: 's1', ...model }),
        run('failed', { status: 'failed', error: 'The provider said no' }),
        run('unsent', undefined, { run_id: null, fingerprint: HERMES_FINGERPRINT }),
        run('forgotten', { status: 'running' }),
        run('unfinished', undefined, { run_id: unfinished.id }),
      )
      .store(
        'codex',
        codexJob(1, observed),
        codexJob(2, { status: 'cancelled', exit_code: -15, log_path: join(olderCopy, `${codexId(2)}.jsonl`) }),
        codexJob(3, { status: 'unknown_exit', exit_code: null }),
        codexJob(4, { status: 'denied', ...neverRan }),
        codexJob(5, { status: 'pending_local_approval', approval_expires: THEN + 60, ...neverRan }),
      )
      .store(
        'opencode-tasks',
        openCodeJob(1, { fingerprint: OPENCODE_FINGERPRINT, transition_reason: 'response_completed' }),
        openCodeJob(2, { status: 'permission_required', transition_reason: 'native_permission_request' }),
        openCodeJob(3, { status: 'failed', transition_actor: 'worker', transition_reason: 'runtime_deadline' }),
      )
      .store(
        'contexts',
        context({
          hermes_session_id: 's1',
          hermes_run_id: 'run_done',
          codex_workspace: '~/p',
          codex_job_id: codexId(1),
        }),
        context({ context_id: 'ctx_closed', closed: THEN }),
        context({ context_id: 'ctx_waiting', hermes_run_id: unfinished.id }),
      )
      .write({
        'hermes/.env': `API_SERVER_KEY=${hermes.key}\n`,
        [`state/codex-logs/${codexId(1)}.jsonl`]: Buffer.from(`warning \xff\r\n${CODEX_LOG}`, 'latin1'),
        ...Object.fromEntries([1, 2, 3].map((n) => [`state/opencode-task-logs/${openCodeId(n)}.jsonl`, OPENCODE_LOG])),
        [`state/opencode-task-logs/${openCodeId(1)}.stderr`]: 'a complaint\n',
        'state/audit.jsonl.2': auditLines('a'),
        'state/audit.jsonl.1': auditLines('b'),
        'state/audit.jsonl': `${auditLines('c')}{"torn`,
      });
    untouched = legacy.snapshot();
    report = await importAll(legacy, home);
    bridge = await serve(home);
  });

  const submits = () => hermes.requests.filter(({ route }) => route === 'POST /v1/runs').length;

  it('counts what it found, names a lost log, and leaves the source as it was', () => {
    const found = Object.entries(report.counts).map(([kind, count]) => `${kind} ${count.found}/${count.new}`);
    expect(found).toEqual([
      'hermes_runs 5/5',
      'codex_jobs 5/5',
      'opencode_jobs 3/3',
      'contexts 3/3',
      'audit_events 3/3',
    ]);
    expect(report.warnings).toEqual([`The log of ${codexId(3)} was not found.`]);
    expect(legacy.snapshot()).toEqual(untouched);
  });

  it("serves a Hermes run's answer, model and usage under its old id", async () => {
    expect(
      await bridge.call('hermes_task_result', { run_id: 'run_done', offset: 16_380, max_chars: 12 }),
    ).toMatchObject({
      ...{ status: 'completed', session_id: 's1', usage: USAGE, reported_model: 'm', error: '' },
      ...{ output: '😀 ตอบ 😀 ตอบ ', total_chars: 30_000, next_offset: 16_392 },
      requested_model: newest ? 'big' : null,
      requested_model_options: newest ? { service_tier: 'flex' } : null,
    });
    expect((await bridge.call('hermes_usage_summary')).totals).toMatchObject(USAGE);
    expect((await bridge.call('hermes_recent_tasks')).runs).toContainEqual(
      expect.objectContaining({ request_id: 'unsent', run_id: null, created: THEN }),
    );
  });

  it("keeps Hermes's error text from clients, and shows it to the owner", async () => {
    const failed = await bridge.call('hermes_task_result', { run_id: 'run_failed' });
    expect(failed.status).toBe('failed');
    expect(JSON.stringify(failed)).not.toContain('provider said');
    expect((await runCli(['jobs', 'logs', 'run_failed', '--home', home])).stdout).toContain('The provider said no');
  });

  it('answers a Hermes retry without sending anything', async () => {
    const before = submits();
    const retry = { prompt: 'héllo', session_id: 's1', request_id: 'done' };
    expect(await bridge.call('hermes_submit_task', retry)).toMatchObject({
      run_id: 'run_done',
      replayed_locally: true,
    });
    expect((await bridge.refusal('hermes_submit_task', { ...retry, prompt: 'other' })).code).toBe('conflict');
    expect((await bridge.refusal('hermes_submit_task', { ...retry, request_id: 'unsent' })).code).toBe(
      'outcome_unknown',
    );
    expect(submits()).toBe(before);
  });

  it('follows a run that Hermes still has, and calls a forgotten one lost', async () => {
    expect((await bridge.call('hermes_task_status', { run_id: unfinished.id })).status).toMatch(/started|running/);
    unfinished.complete('Finished after the move');
    expect(await bridge.call('hermes_task_result', { run_id: unfinished.id, wait_seconds: 60 })).toMatchObject({
      status: 'completed',
      output: 'Finished after the move',
    });
    expect(hermes.requests.map(({ path }) => path)).not.toContain(`/v1/runs/${unfinished.id}/stop`);
    const waiting = await bridge.call('bridge_context_status', { context_id: 'ctx_waiting' });
    expect(waiting.hermes_session_id).toBe(unfinished.sessionId);
    expect(await bridge.call('hermes_task_status', { run_id: 'run_forgotten' })).toMatchObject({
      status: 'unknown',
      lost: true,
    });
  });

  it('serves Codex jobs with their logs, and finds their answers', async () => {
    expect(await bridge.call('codex_task_result', { job_id: codexId(1) })).toMatchObject({
      ...{ status: 'completed', workspace: '/project', created: THEN, started: THEN + 1, exit_code: 0 },
      ...{ output: `warning \ufffd\n${CODEX_LOG}`, answer: 'Codex said so', usage: { input_tokens: 5 } },
      model: newest ? 'gpt' : null,
      terminal: { transitioned_at: THEN + 9, transition_actor: newest ? 'worker' : 'unknown' },
    });
    expect(await bridge.call('codex_task_result', { job_id: codexId(2) })).toMatchObject({
      exit_code: -15,
      output: 'from the older copy\n',
    });
    const { jobs } = await bridge.call('codex_recent_tasks');
    expect(jobs.map(({ status }) => status)).toEqual(['expired', 'denied', 'unknown_exit', 'cancelled', 'completed']);
    expect(query(home, "SELECT text FROM job_texts WHERE job_id = ? AND kind = 'prompt'", codexId(4))).toEqual([
      { text: 'Task 4' },
    ]);
  });

  it('serves OpenCode jobs, and answers a retry', async () => {
    const retry = { prompt: 'héllo', workspace: '/home/user/project', request_id: 'oc-1' };
    expect(await bridge.call('opencode_submit_task', retry)).toMatchObject({ job_id: openCodeId(1), replayed: true });
    expect((await bridge.refusal('opencode_submit_task', { ...retry, prompt: 'other' })).code).toBe('conflict');
    expect(await bridge.call('opencode_task_result', { job_id: openCodeId(1) })).toMatchObject({
      content: OPENCODE_LOG,
      answer: 'OpenCode said so',
    });
    const { jobs } = await bridge.call('opencode_recent_tasks');
    expect(jobs.map(({ status, transition_reason }) => `${status} ${transition_reason}`)).toEqual([
      'failed runtime_deadline',
      'permission_required native_permission_request',
      'completed response_completed',
    ]);
    expect(query(home, "SELECT text FROM job_texts WHERE kind = 'stderr'")).toEqual([{ text: 'a complaint\n' }]);
  });

  it('keeps contexts as they were, and continues their conversations', async () => {
    expect(await bridge.call('bridge_context_status', { context_id: 'ctx_1' })).toEqual(
      context({
        closed: null,
        hermes_session_id: 's1',
        hermes_run_id: 'run_done',
        codex_workspace: '~/p',
        codex_job_id: codexId(1),
      }),
    );
    expect((await bridge.call('bridge_context_status', { context_id: 'ctx_closed' })).closed).toBe(THEN);
    const { run_id } = await bridge.call('hermes_submit_task', {
      prompt: 'More',
      request_id: 'new',
      context_id: 'ctx_1',
    });
    const followUp = await hermes.nextRun();
    followUp.complete();
    expect(followUp.body.session_id).toBe('s1');
    expect((await bridge.call('hermes_task_status', { run_id, wait_seconds: 60 })).status).toBe('completed');
  });

  it('shows the old audit events first, and archives them', async () => {
    const { events } = await bridge.call('bridge_audit_recent');
    expect(events.slice(0, 4).map(({ subject }) => subject)).toEqual(['a', 'b', 'c', legacy.root]);
    expect(readFileSync(join(home, 'state/legacy/audit.jsonl'), 'utf8')).toBe(auditLines('a', 'b', 'c'));
  });

  it('finds nothing new a second time, though this home has moved on', async () => {
    const before = [query(home, 'SELECT * FROM jobs'), query(home, 'SELECT * FROM contexts')];
    const again = await importAll(legacy, home);
    expect(Object.values(again.counts).map((count) => count.new)).toEqual([0, 0, 0, 0, 0]);
    expect([query(home, 'SELECT * FROM jobs'), query(home, 'SELECT * FROM contexts')]).toEqual(before);
  });
});
