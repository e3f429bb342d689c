import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { killSupervisor, query } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { serve, withFakeHermes } from '../../support/setups.js';

const withAsk = (ask = {}, { toolsets = ['ask'], ...fake } = {}) =>
  withFakeHermes({ ...fake, config: { toolsets, ask } });
const names = async (bridge) => (await bridge.client.listTools()).tools.map(({ name }) => name);
const ended = (bridge, { job_id }) => bridge.call('get_job', { job_id, wait_seconds: 60 });

describe('the ask toolset', () => {
  it('runs one job at a time, oldest first, and refuses more than the queue holds', async () => {
    const { hermes, bridge } = await withAsk({ max_jobs: 3 });
    expect(await names(bridge)).toEqual(['ask_hermes', 'get_job', 'bridge_status']);
    const jobs = [];
    for (const prompt of ['one', 'two', 'three']) jobs.push(await bridge.call('ask_hermes', { prompt }));
    expect(jobs[2]).toMatchObject({ job_id: expect.stringMatching(/^job_[0-9a-f]{32}$/), status: 'queued' });
    expect((await bridge.refusal('ask_hermes', { prompt: 'four' })).code).toBe('busy');
    expect(await bridge.call('bridge_status')).toMatchObject({
      queue_depth: 3,
      hermes_reachable: true,
      sync_ask_enabled: false,
    });

    for (const [index, prompt] of ['one', 'two', 'three'].entries()) {
      const run = await hermes.nextRun();
      expect([run.prompt, hermes.runs.length]).toEqual([prompt, index + 1]);
      run.complete(`re: ${prompt}`);
      expect(await ended(bridge, jobs[index])).toMatchObject({
        status: 'succeeded',
        result: `re: ${prompt}`,
        truncated: false,
      });
    }
  });

  it('keeps to its limits, with the codes of its contract', async () => {
    const limits = { asks_per_hour: 1, polls_per_minute: 1, max_reply_chars: 30 };
    const { hermes, bridge } = await withAsk(limits, { autoComplete: `Bearer abcdefgh12345 ${'😀'.repeat(20)}` });
    for (const args of [{}, { prompt: ' ' }, { prompt: '😀'.repeat(8001) }]) {
      expect((await bridge.refusal('ask_hermes', args)).code).toBe('invalid_input');
    }
    const task = { prompt: '😀'.repeat(8000), request_id: 'one', wait_seconds: 60 };
    const job = await bridge.call('ask_hermes', task);
    expect(job).toMatchObject({ result: `Bearer [REDACTED] ${'😀'.repeat(9)}`, truncated: true });
    expect(await bridge.call('ask_hermes', task)).toEqual(job);
    expect(hermes.runs).toHaveLength(1);
    expect((await bridge.refusal('ask_hermes', { prompt: 'more' })).code).toBe('rate_limited');

    const polls = await Promise.all([1, 2].map(() => bridge.refusal('get_job', { job_id: 'job_0' })));
    expect(polls.map(({ code }) => code)).toEqual(['not_found', 'rate_limited']);
  });

  it('cuts a reply whose escapes would take it past 40,000 characters', async () => {
    const { bridge } = await withAsk({}, { autoComplete: '"'.repeat(30_000) });
    const { content, structuredContent } = await bridge.reply('ask_hermes', { prompt: 'quote', wait_seconds: 60 });
    expect(content[0].text.length).toBeLessThan(40_000);
    expect(structuredContent).toMatchObject({ result: expect.stringMatching(/^"{19000,}$/), truncated: true });
  });

  it.each([
    ['a failure', (run) => run.fail('secret detail'), { error: { code: 'hermes_error' } }],
    ['a forgotten run', (run) => run.forget(), { error: { code: 'interrupted' }, outcome_unknown: true }],
  ])('reports %s', async (_title, fault, expected) => {
    const { hermes, bridge } = await withAsk();
    const job = await bridge.call('ask_hermes', { prompt: 'go' });
    fault(await hermes.nextRun());
    expect(await ended(bridge, job)).toMatchObject({ status: 'failed', ...expected });
  });

  it('lets a job go on when the synchronous wait runs out', async () => {
    const { hermes, bridge } = await withAsk({ sync_enabled: true, sync_timeout_seconds: 1 });
    const job = await bridge.call('ask_hermes_sync', { prompt: 'slow' });
    expect(job.error.code).toBe('timeout');
    (await hermes.nextRun()).complete('at last');
    expect((await ended(bridge, job)).result).toBe('at last');
  });

  it('forgets a reply after 168 hours, and does not run its request again', async () => {
    const { hermes, bridge, home } = await withAsk({}, { autoComplete: 'the reply' });
    const aged = async (hours) => {
      const job = await bridge.call('ask_hermes', { prompt: 'go', request_id: `h${hours}`, wait_seconds: 60 });
      query(home, 'UPDATE jobs SET finished = finished - ? WHERE id = ?', hours * 3600, job.job_id);
      return { job_id: job.job_id };
    };
    const [recent, old] = [await aged(167), await aged(169)];
    const restarted = await serve(home);
    await expect.poll(async () => (await restarted.reply('get_job', old)).content[0].text).toContain('no longer kept');
    expect((await restarted.call('get_job', recent)).result).toBe('the reply');
    const retried = await restarted.refusal('ask_hermes', { prompt: 'go', request_id: 'h169' });
    expect([retried.message, hermes.runs.length]).toEqual([expect.stringContaining('no longer kept'), 2]);
  });

  it('shares bridge_status with the core toolset', async () => {
    const { bridge } = await withAsk({}, { toolsets: ['ask', 'core'] });
    expect(await names(bridge)).toHaveLength(29);
    expect(await bridge.call('bridge_status')).toMatchObject({
      ok: true,
      hermes: { registered_runs: 0 },
      queue_depth: 0,
    });
  });

  it("answers through the owner's command, and leaves no prompt file", async () => {
    const script = `const text = fs.readFileSync(process.argv[1], 'utf8');
      process.exitCode = text === 'fail' ? 3 : 0;
      console.log(fs.statSync(process.argv[1]).mode.toString(8), text, 'x'.repeat(200000));`;
    const { hermes, bridge, home } = await withAsk({ cli_argv: [process.execPath, '-e', script, '{prompt_file}'] });
    const ask = (prompt) => bridge.call('ask_hermes', { prompt, wait_seconds: 60 });

    expect(await ask('$(echo) "ไทย"')).toMatchObject({
      result: expect.stringMatching(/^100600 \$\(echo\) "ไทย" x+$/),
      truncated: true,
    });
    expect((await ask('fail')).error).toEqual({ code: 'hermes_error', message: 'The command exited with code 3.' });
    expect(readdirSync(join(home, 'state/spool'))).toEqual([]);
    expect(hermes.requests).toEqual([]);
  });

  it("gives the owner's command a temporary folder that ends with it", async () => {
    const { bridge, home } = await withAsk({ cli_argv: ['sh', '-c', 'mktemp', '{prompt_file}'] });
    const { result } = await bridge.call('ask_hermes', { prompt: 'go', wait_seconds: 60 });
    expect(join(result, '../..')).toBe(join(home, 'state/tmp'));
    expect(readdirSync(join(home, 'state/tmp'))).toEqual([]);
  });

  it("runs the owner's command once, even if its supervisor is killed", async () => {
    const folder = scratch();
    const script = 'echo started >> "$1/starts"; until [ -e "$1/go" ] || [ ! -d "$1" ]; do sleep 0.1; done';
    const { bridge, home } = await withAsk({ cli_argv: ['sh', '-c', script, '{prompt_file}', folder] });
    const job = await bridge.call('ask_hermes', { prompt: 'go' });
    await expect.poll(() => existsSync(join(folder, 'starts'))).toBe(true);
    await killSupervisor(home);
    writeFileSync(join(folder, 'go'), '');
    expect(await ended(bridge, job)).toMatchObject({ status: 'failed', outcome_unknown: true });
    expect(readFileSync(join(folder, 'starts'), 'utf8')).toBe('started\n');
    expect(readdirSync(join(home, 'state/spool'))).toEqual([]);
  });
});
