// Against the fake: the versions that PyPI lacks, and faults that a real Hermes cannot be made to show.
import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { fingerprintOf } from '../../../../src/core/agents/hermes/request.js';
import { runCli } from '../../../support/cli.js';
import { killSupervisor, query } from '../../../support/processes.js';
import { withFakeHermes } from '../../../support/setups.js';

const TASK = { prompt: 'first', request_id: 'one' };
const posts = (hermes) => hermes.requests.filter(({ route }) => route === 'POST /v1/runs');

describe.each(['0.19.0', '0.20.6', '0.21.5', '0.23.1'])('Hermes %s', (version) => {
  it('shows a follow-up the earlier turns, once', async () => {
    const { hermes, bridge } = await withFakeHermes({ version, autoComplete: (run) => `re: ${run.prompt}` });
    const { session_id } = await bridge.call('hermes_submit_task', { ...TASK, wait_seconds: 60 });
    await bridge.call('hermes_submit_task', { prompt: 'second', request_id: 'two', session_id });

    expect(hermes.runs[1].history).toEqual([
      { role: 'user', content: 'first' },
      { role: 'assistant', content: 're: first' },
    ]);
    expect('conversation_history' in hermes.runs[1].body).toBe(version < '0.21');
  });
});

describe('a Hermes that gives its version as unknown', () => {
  it.each([
    ['0.19.0', true, 60],
    ['0.21.5', false, 300],
  ])('is known by its features to be like %s', async (version, needsHistory, seconds) => {
    const fake = { version, reportedVersion: 'unknown', autoComplete: true };
    const { hermes, bridge, home } = await withFakeHermes({ ...fake, hermesConfig: 'approvals: {mode: manual}' });
    const { session_id } = await bridge.call('hermes_submit_task', { ...TASK, wait_seconds: 60 });
    await bridge.call('hermes_submit_task', { prompt: 'second', request_id: 'two', session_id });
    expect('conversation_history' in hermes.runs[1].body).toBe(needsHistory);

    const { stdout } = await runCli(['doctor', '--home', home]);
    expect(stdout).toContain('An unknown version at');
    expect(stdout).toContain('It does not tell its version');
    expect(stdout).toContain(` ${seconds} s`);
  });
});

it.each([
  ['approvals: {timeout: "900"}', { version: '0.19.0' }, 900],
  ['', { version: '0.21.5', reportedVersion: 'unknown' }, 300],
])('keeps a request open for as long as Hermes does, given %j and %j', async (hermesConfig, fake, seconds) => {
  const { hermes, bridge, home } = await withFakeHermes({ ...fake, hermesConfig });
  const { run_id } = await bridge.call('hermes_submit_task', TASK);
  const run = await hermes.nextRun();
  await run.watched();
  run.emit({ event: 'tool.started', tool: 'terminal' });
  const asked = Date.now() / 1000;
  run.askApproval('rm -rf first');
  await bridge.call('hermes_task_status', { run_id, wait_seconds: 60 });
  const [{ expires }] = query(home, 'SELECT expires FROM approvals');
  expect(expires - asked).toBeCloseTo(seconds, -2);
});

describe('a lost acknowledgement', () => {
  it('is never sent again to a Hermes that would run it twice', async () => {
    const { hermes, bridge } = await withFakeHermes();
    hermes.dropNextReply();
    expect((await bridge.refusal('hermes_submit_task', TASK)).code).toBe('outcome_unknown');
    expect((await bridge.refusal('hermes_submit_task', TASK)).code).toBe('outcome_unknown');
    expect(posts(hermes)).toHaveLength(1);
    expect((await bridge.call('hermes_recent_tasks')).runs).toMatchObject([{ request_id: 'one', run_id: null }]);
  });

  it('is recovered from a Hermes that recognises the repeat', async () => {
    const { hermes, bridge } = await withFakeHermes({ version: '0.21.0', autoComplete: true });
    hermes.dropNextReply();
    expect(await bridge.call('hermes_submit_task', TASK)).toMatchObject({ run_id: hermes.runs[0].id, replayed: true });
    expect(hermes.runs).toHaveLength(1);
    expect(posts(hermes)[1].headers['idempotency-key']).toBe('chatgpt-bridge-one');
  });

  it('is not sent again under another key, which would hide the first run', async () => {
    const { hermes, bridge, envFile } = await withFakeHermes({ version: '0.21.0' });
    const held = hermes.holdNextReply();
    const refusal = bridge.refusal('hermes_submit_task', TASK);
    await held.reached;
    writeFileSync(envFile, 'API_SERVER_KEY=another-key-of-enough-length\n');
    await hermes.restart();
    expect((await refusal).code).toBe('outcome_unknown');
    expect(posts(hermes)).toHaveLength(1);
  });

  it('is not sent again by the supervisor that takes over', async () => {
    const { hermes, bridge, home } = await withFakeHermes();
    const held = hermes.holdNextReply();
    const refusal = bridge.refusal('hermes_submit_task', TASK);
    await held.reached;
    await killSupervisor(home);
    expect((await refusal).code).toBe('outcome_unknown');
    expect(posts(hermes)).toHaveLength(1);
  });
});

describe('a retry', () => {
  it('may go out after a refusal that proves nothing ran', async () => {
    const { hermes, bridge } = await withFakeHermes({ autoComplete: true });
    hermes.answerNext(429);
    expect((await bridge.refusal('hermes_submit_task', TASK)).code).toBe('busy');
    await hermes.kill();
    expect((await bridge.refusal('hermes_submit_task', TASK)).code).toBe('unavailable');
    await hermes.restart();

    const { run_id } = await bridge.call('hermes_submit_task', TASK);
    const replay = await bridge.call('hermes_submit_task', TASK);
    expect(replay).toMatchObject({ run_id, replayed_locally: true });
    expect(replay).not.toHaveProperty('status');
    expect(hermes.runs).toHaveLength(1);
  });

  it('has the fingerprint that hermes-mcp-bridge stored', () => {
    expect(fingerprintOf({ session_id: 's1', input: 'héllo' })).toBe(
      '0a5c346c05ab76e439ed61bfd6a1872d11a89645b19b88ce4868aaa1796db891',
    );
  });
});

describe('an outcome', () => {
  async function running(options) {
    const setup = await withFakeHermes(options);
    const { run_id } = await setup.bridge.call('hermes_submit_task', TASK);
    const result = (more) => setup.bridge.call('hermes_task_result', { run_id, wait_seconds: 60, ...more });
    return { ...setup, run: await setup.hermes.nextRun(), result };
  }

  it('is paged in code points', async () => {
    const { run, result } = await running();
    run.complete('a😀b😀c');
    expect(await result({ offset: 1, max_chars: 3 })).toMatchObject({
      output: '😀b😀',
      total_chars: 5,
      next_offset: 4,
    });
  });

  it('is reached past a status and an event that are no text', async () => {
    const { home, run, result } = await running();
    const supervisor = () => query(home, 'SELECT supervisor FROM jobs')[0];
    const first = supervisor();
    await run.watched();
    run.update({ status: { toString: 1 } });
    run.emit({ event: { toString: 1 } });
    run.emit({ event: 'tool.started', tool: 'after' });
    await expect.poll(() => query(home, "SELECT 1 FROM job_texts WHERE text LIKE '%after%'")).toHaveLength(1);
    await expect
      .poll(() => query(home, "SELECT 1 FROM jobs WHERE report ->> 'lastEvent' = 'tool.started'"))
      .toHaveLength(1);
    run.complete('fine');
    expect([(await result()).output, supervisor()]).toEqual(['fine', first]);
  });

  it('is unchanged by a wait that runs out', async () => {
    const { run, result } = await running();
    // It is `started` until the supervisor has stored its first look at the run.
    await expect.poll(async () => (await result({ wait_seconds: 0 })).status).toBe('running');
    expect(await result({ wait_seconds: 1 })).toMatchObject({ status: 'running', output: '' });
    run.complete('late');
    expect((await result()).output).toBe('late');
  });

  it.each([
    ['0.21.5', { status: 'failed', reason: 'run_interrupted' }],
    ['0.23.1', { status: 'unknown', lost: false }],
  ])('after a crash of Hermes %s is what that version knows', async (version, expected) => {
    const { hermes, result } = await running({ version });
    await hermes.restart();
    expect(await result()).toMatchObject(expected);
  });

  it('that was unknown is settled by later evidence', async () => {
    const { hermes, run, result } = await running({ version: '0.23.1' });
    await hermes.restart();
    expect((await result()).status).toBe('unknown');
    run.complete('found again');
    expect(await result()).toMatchObject({ status: 'completed', output: 'found again' });
  });

  it.each([
    ['completed', 'failed', 0, 'your verdict was not used'],
    ['completed', 'not-run', 1, 'this job is completed'],
    ['running', 'failed', 1, 'this job is running'],
  ])('that Hermes finds %s after all is not resolved as %s', async (state, verdict, code, words) => {
    const { hermes, home, run, result } = await running({ version: '0.23.1' });
    await hermes.restart();
    expect((await result()).status).toBe('unknown');
    if (state === 'completed') run.complete('found again');
    else run.update({ status: 'running' });
    const { exitCode, stderr } = await runCli(['jobs', 'resolve', run.id, '--as', verdict, '--home', home]);
    expect([exitCode, stderr]).toEqual([code, expect.stringContaining(words)]);
    await expect.poll(async () => (await result({ wait_seconds: 0 })).status).toBe(state);
  });

  it('that was unknown on 0.23 is resolved by the owner, which lets the conversation go on', async () => {
    const { hermes, bridge, home, run, result } = await running({ version: '0.23.1' });
    await expect.poll(async () => (await result({ wait_seconds: 0 })).session_id).toBe(run.sessionId);
    await hermes.restart();
    expect((await result()).status).toBe('unknown');

    const resolved = await runCli(['jobs', 'resolve', run.id, '--home', home]);
    expect([resolved.exitCode, resolved.stderr, run.status]).toEqual([0, '', 'interrupted']);
    expect(await result()).toMatchObject({ status: 'failed', reason: 'resolved_by_owner' });
    await bridge.call('hermes_submit_task', { prompt: 'next', request_id: 'two', session_id: run.sessionId });
    expect(hermes.runs[1].status).toBe('running');
  });

  it.each(['0.19.0', '0.23.1'])("of failure keeps Hermes %s's error text for the owner", async (version) => {
    const { home, run, result } = await running({ version });
    run.fail('401 from the provider');
    const failure = await result();
    expect(failure).toMatchObject({ status: 'failed', error: 'Hermes reported an error; inspect Hermes locally.' });
    expect(JSON.stringify(failure)).not.toContain('from the provider');
    expect((await runCli(['jobs', 'logs', run.id, '--home', home])).stdout).toContain('401 from the provider');
  });

  it('tells of the turn limit, and of the model that really served', async () => {
    const { run, result } = await running({ version: '0.21.5' });
    run.reachTurnLimit('so far');
    expect(await result()).toMatchObject({
      status: 'failed',
      output: 'so far',
      warnings: [{ code: 'turn_limit_reached' }],
    });
  });
});

describe('a submit', () => {
  it('passes a model choice to a version that uses it, and counts its usage', async () => {
    const { hermes, bridge } = await withFakeHermes({ version: '0.21.5', autoComplete: true });
    const choice = { model: 'm/x', provider: 'p', model_options: '{"reasoning_effort":"high"}' };
    const run = await bridge.call('hermes_submit_task', { ...TASK, ...choice, wait_seconds: 60 });

    expect(run).not.toHaveProperty('warnings');
    expect(hermes.runs[0].body).toEqual({ input: 'first', ...choice, model_options: { reasoning_effort: 'high' } });
    expect((await bridge.call('hermes_usage_summary')).by_model).toMatchObject({
      'm/x': { runs: 1, total_tokens: 110 },
    });
    expect((await bridge.call('hermes_recent_tasks')).runs[0].requested_model_options).toBe(choice.model_options);
    const follow = { prompt: 'again', request_id: 'two', session_id: run.session_id, model: 'm/y' };
    expect((await bridge.refusal('hermes_submit_task', follow)).message).toContain('within a session');
  });

  it('refuses bad input before Hermes hears of it', async () => {
    const { hermes, bridge } = await withFakeHermes();
    for (const [change, code] of [
      [{ request_id: '../x' }, 'invalid_argument'],
      [{ prompt: '😀'.repeat(32_001) }, 'limit_exceeded'],
      [{ prompt: '\ud83d' }, 'invalid_argument'],
      [{ model_options: { temperature: '1' } }, 'invalid_argument'],
      [{ session_id: 'a-private-chat' }, 'not_found'],
      [{ session_id: 's', context_id: 'c' }, 'invalid_argument'],
      [{ context_id: 'c' }, 'not_found'],
    ]) {
      expect((await bridge.refusal('hermes_submit_task', { ...TASK, ...change })).code).toBe(code);
    }
    expect((await bridge.refusal('hermes_task_status', { run_id: 'run_foreign' })).code).toBe('not_found');
    expect(hermes.requests).toEqual([]);
  });
});
