// A model server that fails for a while, and batches that end early. On the fake Hermes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { extract } from 'tar';
import { describe, expect, it } from 'vitest';
import { retryAfterMs } from '../../../src/toolsets/worker/outages.js';
import { answerAll, startBatchModel } from '../../support/batch-model.js';
import { ROOT, runCli } from '../../support/cli.js';
import { query } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { FAKE_HERMES, never, numbered, readLines, withWorker } from './support.js';

const numbersOf = ({ records }) => records.map(({ record }) => record.n);

describe('an outage', () => {
  it('fails no record though it outlasts the call timeout, and Retry-After is honoured', async () => {
    const times = [];
    const script = (call) => (times.push(Date.now()) === 1 ? { status: 429, retryAfter: '5' } : answerAll(call));
    const { bridge, model, submit, finish } = await withWorker({
      files: { 'in.jsonl': numbered(5) },
      script,
      worker: { call_timeout_seconds: 3 },
    });
    const job_id = await submit();
    await expect.poll(async () => (await bridge.call('get_local_job_status', { job_id })).next).toContain('HTTP 429');
    expect(await finish(job_id)).toMatchObject({ status: 'completed', processed: 5, failed_items: 0 });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(4990);
    expect(model.calls.map(({ records }) => records.length)).toEqual([5, 5]);
  });

  it('is not waited out for ever when one record causes it', async () => {
    const script = (call) => (numbersOf(call).includes(1) ? { drop: true } : answerAll(call));
    const { run, model } = await withWorker({ files: { 'in.jsonl': numbered(3) }, script });
    const summary = await run();
    expect(summary).toMatchObject({ status: 'completed', processed: 2, failed_items: 1 });
    expect(readLines(summary.review_manifest)[0].error).toContain('lost this request 3 times');
    expect(model.calls.filter((call) => numbersOf(call).join() === '1')).toHaveLength(3);
  });

  it('reads Retry-After as seconds or as a date, up to a day', () => {
    const read = (value) => retryAfterMs({ headers: { 'retry-after': value } });
    expect([undefined, 'soon', '-3', '0.5', '120', '1e12'].map(read)).toEqual([0, 0, 0, 500, 120_000, 86_400_000]);
    expect(read(new Date(Date.now() + 600_000).toUTCString()) / 60_000).toBeCloseTo(10, 0);
    expect(read('Wed, 21 Oct 2015 07:28:00 GMT')).toBe(0);
  });
});

describe('a batch that ended early', () => {
  it('exports every record, and is resumed with only those that have no answer', async () => {
    let mended = false;
    const script = (call) => {
      if (mended) return answerAll(call);
      if (numbersOf(call).includes(5)) return never();
      return answerAll({ records: call.records.filter(({ record }) => record.n !== 2) });
    };
    const { bridge, home, model, submit, finish } = await withWorker({
      files: { 'in.jsonl': `${numbered(7)}oops\n` },
      script,
    });
    const cli = (...args) => runCli(['worker', ...args, '--home', home]);
    const job_id = await submit();
    await expect.poll(() => model.calls.length).toBe(3);
    expect((await cli('resume', job_id)).stderr).toContain('has not ended');
    await bridge.call('cancel_local_job', { job_id });
    const early = await finish(job_id);
    expect(early).toMatchObject({ processed: 4, failed_items: 2, pending_items: 2 });
    expect(early.next).toContain('worker resume');
    const open = ['failed', 'pending', 'pending', 'failed'];
    expect(readLines(early.review_manifest).map(({ status }) => status)).toEqual(open);
    expect(readLines(early.result_jsonl)).toHaveLength(8);
    expect(parse(readFileSync(early.result_csv), { bom: true, columns: true })[5]).toMatchObject({
      n: '5',
      status: 'pending',
      needs_review: 'true',
    });

    mended = true;
    query(home, "UPDATE jobs SET client = 'mine'");
    const resumed = JSON.parse((await cli('resume', job_id, '--model', 'better', '--json')).stdout);
    expect(resumed).toMatchObject({ status: 'completed', total: 8, processed: 7, failed_items: 1, pending_items: 0 });
    expect(model.calls.slice(3).map(numbersOf)).toEqual([[2, 5, 6]]);
    const better = readLines(resumed.result_jsonl).filter(({ model, input }) => input && model === 'better');
    expect(better.map(({ input }) => input.n)).toEqual([2, 5, 6]);
    expect(query(home, 'SELECT state, client FROM jobs ORDER BY created')).toEqual([
      { state: 'cancelled', client: 'mine' },
      { state: 'completed', client: 'mine' },
    ]);
    expect((await cli('results', job_id)).stderr).toContain('was resumed as');
    expect((await cli('resume', job_id)).stderr).toContain('no readable record without an answer');
  });

  it('is exported and resumed though version 0.1.0 stored it, and its inputs are gone', async () => {
    const home = scratch();
    const file = join(ROOT, 'test/fixtures/released/0.1.0/home.tar.gz');
    await extract({ file, cwd: home, chmod: true, processUmask: 0o077 });
    // The saved batch completed. This is what that version left of one that failed after its first record.
    query(home, "UPDATE worker_records SET state = 'pending', answer = NULL, category = NULL WHERE line = 2");
    query(home, "UPDATE jobs SET state = 'failed', report = json_set(report, '$.processed', 1) WHERE agent = 'worker'");
    const cli = (...args) => runCli([...args, '--home', home]);
    const statuses = async () =>
      parse((await cli('worker', 'results', '--csv')).stdout, { bom: true, columns: true }).map(({ status }) => status);
    expect(await statuses()).toEqual(['answered', 'pending']);

    const model = await startBatchModel();
    closeLater(model.close);
    await cli('config', 'set', 'worker.hermes_binary', FAKE_HERMES);
    expect((await cli('worker', 'resume', 'local_2da8', '--base-url', model.url)).exitCode).toBe(0);
    expect(await statuses()).toEqual(['answered', 'answered']);
    expect(model.calls.map(({ records }) => records.length)).toEqual([1]);
  });
});
