// On the fake Hermes, which runs no tool. real-hermes.test.ts has what depends on the real one.
import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { liveJobs } from '../../../src/core/jobs/queries.js';
import { queryResults } from '../../../src/toolsets/worker/batch/results.js';
import { workerChecks } from '../../../src/toolsets/worker/health/checks.js';
import { ToolGate } from '../../../src/toolsets/worker/hermes/gate.js';
import { modelRelay } from '../../../src/toolsets/worker/hermes/model-relay.js';
import { readWorkerJob } from '../../../src/toolsets/worker/job.js';
import { answerAll, CLASSIFIED } from '../../support/batch-model.js';
import { LAUNCHER, writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { freePort } from '../../support/loopback.js';
import { isRunning, killSupervisor, query } from '../../support/processes.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch } from '../../support/scratch.js';
import { FAKE_HERMES, hermesPid, never, numbered, readLines, TASK, withWorker } from './support.js';

const files = { 'in.jsonl': numbered(7) };

describe('submitting', async () => {
  const outside = scratch(files);
  const { bridge, root, home, run } = await withWorker({
    files: { ...files, '.env': 'A=1', 'array.jsonl': '[\n{\n"a": 1\n}\n]', 'twice.csv': 'a,a\n1,2', 'empty.jsonl': '' },
    worker: { schemas: { broken: { type: 'nonsense' }, list: { type: 'array' } }, max_records: 6 },
  });
  symlinkSync(join(outside, 'in.jsonl'), join(root, 'link.jsonl'));

  it.each([
    [{ task_type: 'constructor' }, 'invalid_argument', 'no task_type'],
    [{ profile: 'nobody' }, 'invalid_argument', 'no profile'],
    [{ output_schema: 'nothing' }, 'invalid_argument', 'no output_schema'],
    [{ output_schema: 'broken' }, 'config_invalid', 'schema broken cannot be used'],
    [{ output_schema: 'list' }, 'config_invalid', 'always an object'],
    [{ labels: ['a', ' a', ''] }, 'invalid_argument', '2 to 200 different labels'],
    [{ labels: Array.from({ length: 201 }, (_, n) => `l${n}`) }, 'invalid_argument', 'this one has 201'],
    [{ labels: ['a', 'b'.repeat(101)] }, 'limit_exceeded', '100 characters'],
    [{ labels: ['a', 'b'], answer_schema: { type: 'object' } }, 'invalid_argument', 'more than once'],
    [{ answer_schema: '{"type":"nonsense"}' }, 'invalid_argument', 'schema cannot be used'],
    [{ answer_schema: { description: 'x'.repeat(16_000) } }, 'limit_exceeded', '16000'],
    [{ instructions: ' ' }, 'invalid_argument', 'blank'],
    [{ instructions: 'x'.repeat(8001) }, 'limit_exceeded', '8000'],
    [{ max_steps: 13 }, 'invalid_argument', '1 to 12'],
    [{ input_paths: [] }, 'limit_exceeded', '1 to 200'],
    [{ input_paths: Array(201).fill('in.jsonl') }, 'limit_exceeded', '1 to 200'],
    [{ input_paths: ['in.jsonl', 'gone.jsonl'] }, 'not_found', 'gone.jsonl'],
    [{ input_paths: [join(outside, 'in.jsonl')] }, 'policy_denied', 'outside the readable roots'],
    [{ input_paths: ['..'] }, 'policy_denied', 'outside the readable roots'],
    [{ input_paths: ['link.jsonl'] }, 'policy_denied', 'symbolic link'],
    [{ input_paths: ['.env'] }, 'policy_denied', 'protected'],
    [{ input_paths: ['a\0b'] }, 'invalid_argument', 'NUL'],
    [{ input_paths: ['array.jsonl'] }, 'invalid_argument', 'Line 1 is not valid JSON'],
    [{ input_paths: ['twice.csv'] }, 'invalid_argument', 'names a column twice'],
  ])('refuses case %# and stores nothing', async (args, code, words) => {
    const refusal = await bridge.refusal('submit_local_job', { ...TASK, ...args });
    expect(refusal).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(liveJobs(new Bridge(locateHome(home)))).toEqual([]);
  });

  it('fails a batch with too many records, or none, and answers a retry with the first job', async () => {
    const failed = await run({ request_id: 'once' });
    expect(failed).toMatchObject({ status: 'failed', error: expect.stringContaining('more than 6 records') });
    const again = await bridge.call('submit_local_job', { ...TASK, request_id: 'once' });
    expect(again).toMatchObject({ job_id: failed.job_id, replayed: true });
    expect(await run({ input_paths: ['empty.jsonl'] })).toMatchObject({
      status: 'failed',
      error: 'The inputs hold no records.',
    });
  });
});

describe('a batch', () => {
  it("reads lines, rows, files and folders, and keeps what an owner's schema returns", async () => {
    const inputs = { 'in.jsonl': '{"Address":"0x10"}\noops\n', 'in.csv': 'name\nx\n', 'one.png': 'abab' };
    const schema = {
      $schema: 'http://json-schema.org/draft-07/schema#',
      properties: { mood: {} },
      additionalProperties: false,
    };
    const { run, root, model } = await withWorker({
      files: { ...inputs, 'tree/deep/b.wav': '', 'tree/.env': 'A=1' },
      script: (call) => answerAll(call, () => ({ mood: ['calm'] })),
      worker: {
        profiles: { poet: 'You feel moods.' },
        schemas: { mood_v1: schema },
        task_types: { mood: { profile: 'poet', output_schema: 'mood_v1' } },
      },
    });
    const summary = await run({ task_type: 'mood', input_paths: [...Object.keys(inputs), 'tree', join(root, 'tree')] });
    expect(summary).toMatchObject({ status: 'completed', processed: 4, failed_items: 1, needs_review: 1 });
    expect(readLines(summary.result_jsonl)).toMatchObject([
      {
        source_path: '0x10',
        fields: { mood: ['calm'] },
        confidence: null,
        needs_review: false,
        worker_profile: 'poet',
      },
      { status: 'failed', line: 2, error: 'Line 2 is not valid JSON.' },
      { source_path: join(root, 'in.csv:2'), input: { name: 'x' } },
      { input: { size: 4, mime_guess: 'image/png', magic_hex: '61626162', entropy_first_4k: 1 } },
      { source_path: join(root, 'tree/deep/b.wav') },
    ]);
    expect(model.calls[0].body.messages[0].content).toMatch(/^You feel moods.\n\nSort these./);
  });

  it('marks both sides when a verification disagrees, for their own client only', async () => {
    const verdict = ({ n }) => ({ ...CLASSIFIED, category: undefined, verdict: n === 2 ? 'disagree' : 'agree' });
    const script = (call) => answerAll(call, call.records[0].earlier_result && verdict);
    const { run, bridge, home, model } = await withWorker({ files, script });
    const first = await run();
    const second = await run({ task_type: 'verification' });
    expect(model.calls.at(-1).records[0].earlier_result).toEqual(CLASSIFIED);
    expect(second).toMatchObject({ conflicts: 1, needs_review: 1, categories: { agree: 6, disagree: 1 } });
    const { results } = await bridge.call('query_local_results', { conflict: true });
    expect(results).toMatchObject([
      { job_id: first.job_id, source_path: 'asset-2' },
      { job_id: second.job_id, verifies: results[0].record_id },
    ]);
    expect(readLines(first.review_manifest)).toMatchObject([{ source_path: 'asset-2', conflict: true }]);

    query(home, "UPDATE jobs SET client = 'mine' WHERE id = ?", first.job_id);
    const client = new Bridge(locateHome(home)).forClient('mine');
    expect(queryResults(client, {}, { offset: 0, limit: 1 }).total).toBe(7);
    expect(queryResults(client, { job_id: second.job_id }, { offset: 0, limit: 1 }).total).toBe(0);
    expect(() => readWorkerJob(client, second.job_id)).toThrow('no worker job');
  });

  it('verifies each of the records that share a source against its own answer', async () => {
    const lines = (...numbers) => numbers.map((n) => `{"path":"ÉCRAN.exe","n":${n}}`).join('\n');
    const script = (call) => answerAll(call, ({ n }) => ({ ...CLASSIFIED, summary: `${n}`, verdict: 'agree' }));
    const { run, model, bridge } = await withWorker({
      files: { 'in.jsonl': lines(1, 2, 3), 'later.jsonl': lines(2, 1, 9) },
      script,
    });
    await run();
    await run({ task_type: 'verification', input_paths: ['later.jsonl'] });
    expect(model.calls.at(-1).records.map(({ earlier_result }) => earlier_result.summary)).toEqual(['2', '1', '3']);
    expect((await bridge.call('query_local_results', { path_contains: 'écran' })).total).toBe(6);
  });

  it('waits for a model server that went down, also across a crash, and fails no record for it', async () => {
    const script = (call) => {
      model.down = [2, 3].includes(model.calls.length);
      return answerAll(call);
    };
    const { bridge, home, model, submit, finish } = await withWorker({ files, script });
    const job_id = await submit();
    const nextStep = async () => (await bridge.call('get_local_job_status', { job_id })).next;
    await expect.poll(nextStep).toContain('does not answer');
    await killSupervisor(home);
    query(home, "UPDATE jobs SET report = json_remove(report, '$.modelDown')");
    await expect.poll(nextStep).toContain('does not answer');

    model.down = false;
    await expect.poll(() => model.calls.length).toBe(3);
    await expect.poll(nextStep).toContain('does not answer');
    model.down = false;
    expect(await finish(job_id)).toMatchObject({ status: 'completed', processed: 7, failed_items: 0 });
    expect(model.calls.map(({ records }) => records.length)).toEqual([5, 2, 2, 2]);
  });

  it('fails when every record fails', async () => {
    const { run } = await withWorker({ files, script: () => ({ text: 'No.' }) });
    const summary = await run();
    expect(summary).toMatchObject({
      status: 'failed',
      failed_items: 7,
      error: expect.stringContaining('Every record'),
    });
    expect(readLines(summary.review_manifest)).toHaveLength(7);
  });

  it('gives up on a model that keeps failing, and never repeats its key', async () => {
    const keyFile = join(scratch({ key: '\uFEFFvery-private\r\n' }), 'key');
    const { run, model } = await withWorker({
      files: { 'in.jsonl': numbered(100) },
      script: ({ headers }) => ({ status: 400, text: `Bad ${headers.authorization.slice(7)}` }),
      worker: { api_key_file: keyFile },
    });
    const summary = await run();
    expect(summary).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/10 model calls.*Bad \[REDACTED]/),
    });
    expect(model.calls.map(({ headers }) => headers.authorization)).toEqual(Array(10).fill('Bearer very-private'));
    expect(readFileSync(summary.result_jsonl, 'utf8')).not.toContain('very-private');
  });

  it('says so when the model server or Hermes does not start', async () => {
    const down = await withWorker({ files, worker: { base_url: `http://127.0.0.1:${await freePort()}/v1` } });
    expect((await down.run()).error).toContain('does not answer (ECONNREFUSED)');
    const hermes_binary = join(scratch({ hermes: '#!/bin/sh\necho No module named yaml' }), 'hermes');
    chmodSync(hermes_binary, 0o755);
    const broken = await withWorker({ files, worker: { hermes_binary } });
    expect((await broken.run()).error).toContain('No module named yaml');
  });

  it('runs a Hermes on the host, and says so, if it needs files that the sandbox lacks', async () => {
    const venv = scratch({
      'pyvenv.cfg': 'home = /usr/bin\n',
      'lib/python3.11/site-packages/hermes_cli/main.py': '',
      'bin/hermes': `#!/bin/sh\nexec '${process.execPath}' '${FAKE_HERMES}'`,
    });
    chmodSync(join(venv, 'bin/hermes'), 0o755);
    const { run, home } = await withWorker({ files, worker: { hermes_binary: join(venv, 'bin/hermes') } });
    const { job_id, processed } = await run();
    expect(processed).toBe(7);
    expect((await runCli(['jobs', 'show', job_id, '--home', home])).stdout).toMatch(
      /sandbox +no. Hermes did not start/,
    );
  });

  it('gives up when Hermes dies three times without an answer', async () => {
    const script = () => {
      process.kill(hermesPid(home, query(home, 'SELECT id FROM jobs')[0].id), 'SIGKILL');
      return never();
    };
    const { run, home, model } = await withWorker({ files, script });
    expect(await run()).toMatchObject({ status: 'failed', error: expect.stringContaining("job's own Hermes failed") });
    expect(model.calls).toHaveLength(3);
  });

  it('cuts off a call that takes too long, and retries', async () => {
    const script = (call) => (call.retry ? answerAll(call) : never());
    const { run, model } = await withWorker({
      files: { 'in.jsonl': numbered(1) },
      script,
      worker: { call_timeout_seconds: 4 },
    });
    await run();
    await expect.poll(() => model.calls.at(-1).retry).toBe('The model did not answer within 4 s.');
    await expect.poll(() => model.calls.filter(({ retry, hungUp }) => !retry && !hungUp)).toEqual([]);
  });

  it('queues in order, survives a crash of Hermes, and stops the model call on cancel', async () => {
    const script = (call) => (call.records[0].record.n === 5 ? never() : answerAll(call));
    const { bridge, home, model, root, submit, finish } = await withWorker({
      files,
      script,
      worker: { max_queued: 2 },
    });
    const blocked = await bridge.call('delegate_local_task', { ...TASK, wait_seconds: 1 });
    expect(blocked.status).toMatch(/queued|running/);
    writeFileSync(join(root, 'short.jsonl'), numbered(1));
    const [second, third] = [await submit(), await submit({ input_paths: ['short.jsonl'] })];
    expect((await bridge.refusal('submit_local_job', TASK)).code).toBe('busy');

    await expect.poll(() => model.calls.length).toBe(2);
    process.kill(hermesPid(home, blocked.job_id), 'SIGKILL');
    await expect.poll(() => model.calls.length).toBe(3);
    expect((await bridge.call('get_local_job_status', { job_id: second })).status).toBe('queued');
    await bridge.call('cancel_local_job', { job_id: second });
    expect(await finish(second)).toMatchObject({ status: 'cancelled', started_at: null });

    expect((await bridge.call('cancel_local_job', { job_id: blocked.job_id })).cancel_requested).toBe(true);
    const cancelled = await finish(blocked.job_id);
    expect(cancelled).toMatchObject({ status: 'cancelled', processed: 5, total: 7 });
    expect(readLines(cancelled.result_jsonl)).toHaveLength(7);
    await expect.poll(() => model.calls[2].hungUp).toBe(true);
    expect(isRunning(hermesPid(home, blocked.job_id))).toBe(false);
    expect((await finish(third)).status).toBe('completed');
  });
});

describe('the gate before the model', () => {
  const server = { url: 'http://127.0.0.1:0', model: 'm', contextLength: 1, keyFile: null, keyVariable: 'NONE' };

  it.each([
    ['no tool', [[]], 'did not load'],
    ['too few', [['a']], 'did not load'],
    [
      'one more after the proof',
      [
        ['a', 'b'],
        ['a', 'b', 'terminal'],
      ],
      'must not have (terminal)',
    ],
  ])('closes when Hermes offers %s', async (_name, offers, words) => {
    const gate = new ToolGate(['a', 'b']);
    const relay = modelRelay(server, gate, undefined);
    const url = `${await relay.listenOnLoopback()}/v1/chat/completions`;
    const send = (names, token = gate.token) => {
      const body = JSON.stringify({ tools: names.map((name) => ({ function: { name } })) });
      return fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body });
    };
    expect((await send(['a', 'b'], 'guess')).status).toBe(401);
    for (const names of offers) await send(names);
    expect((await send(['a', 'b'])).status).toBe(400);
    expect(gate.breach.message).toContain(words);
    relay.close();
  });
});

describe('from the terminal', () => {
  it('runs a batch with a progress bar, shows and exports its results, and prunes them', async () => {
    const answer = ({ n }) => ({ ...CLASSIFIED, summary: 'Red \u001b[31m', confidence: n === 3 ? 0.1 : 0.9 });
    const { home, root, bridge } = await withWorker({ files, script: (call) => answerAll(call, answer) });
    const args = [LAUNCHER, 'worker', 'run', 'asset_classification', 'in.jsonl', '--home', home];
    const terminal = runOnTerminal(process.execPath, args, { cwd: root, env: { HOME: scratch() } });
    expect(await terminal.exited).toBe(0);
    expect(terminal.output()).toMatch(/█{24} 7\/7.*status +completed.*bridge worker review/s);

    const review = await runCli(['worker', 'review', '--home', home]);
    expect(review.stdout).toMatch(/asset-3 +audio +0.1 +unsure +Red \\u001b\[31m\n {2}│ 3 \| asset-3\n1 of 1 records/);
    const { stdout } = await runCli(['worker', 'results', '--jsonl', '--home', home]);
    const { job_id } = JSON.parse(stdout.split('\n')[0]);
    const { result_jsonl } = await bridge.call('get_local_job_summary', { job_id });
    expect(`${stdout}\n`).toBe(readFileSync(result_jsonl, 'utf8'));

    query(home, 'UPDATE jobs SET finished = 1');
    expect((await runCli(['jobs', 'prune', '--older-than', '1', '--yes', '--home', home])).exitCode).toBe(0);
    expect(existsSync(dirname(result_jsonl))).toBe(false);
    expect(query(home, 'SELECT id FROM worker_records')).toEqual([]);
    expect((await bridge.refusal('query_local_results', { job_id })).message).toContain('pruned');
  });

  it('tells the doctor what is wrong, and nothing while the toolset is off', async () => {
    const checksOf = (config) => workerChecks(new Bridge(locateHome(writeHome(scratch(), config))));
    const worker = {
      base_url: `http://127.0.0.1:${await freePort()}/v1`,
      model: 'm',
      hermes_binary: `${FAKE_HERMES}.gone`,
      readable_roots: [join(scratch(), 'gone')],
      task_types: { t: { profile: 'p', output_schema: 's' } },
      trusted_full: { enabled: true, working_roots: [join(scratch(), 'gone')] },
    };
    expect(await checksOf({ worker })).toEqual([]);
    expect((await checksOf({ toolsets: ['worker'], worker })).map(({ status }) => status)).toEqual(
      Array(5).fill('FAIL'),
    );
    expect((await checksOf({ toolsets: ['worker'] })).map(({ status }) => status)).toEqual([
      'WARN',
      'WARN',
      'WARN',
      'PASS',
    ]);
  });
});
