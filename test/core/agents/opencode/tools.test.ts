// The rules around OpenCode, against a shell script that runs its prompt. real.test.ts has the real programs.
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { opencodeChecks } from '../../../../src/core/agents/opencode/checks.js';
import { finishJob } from '../../../../src/core/jobs/lifecycle.js';
import { writeHome } from '../../../support/bridge.js';
import { ROOT } from '../../../support/cli.js';
import { OPENCODE_MODEL } from '../../../support/opencode.js';
import { scratch } from '../../../support/scratch.js';
import { BRIDGE_SECRETS, gone, kill, openHome, SECRET } from '../../jobs/support.js';
import { openCodeHome } from './support.js';

const print = (event) => `echo '${JSON.stringify(event)}'`;
const say = (text) => print({ type: 'text', part: { type: 'text', text } });
const STOP = print({ type: 'step_finish', part: { reason: 'stop' } });
const ANSWER = `${say('Done.')}; ${STOP}`;
const WAIT = 'touch waiting; while [ -e README.md ]; do sleep 0.05; done';

/** It notes each start in `calls`, beside itself. */
function fakeOpenCode(onVersion = 'echo opencode v2.2.5', onRun = 'eval "$(cat)"') {
  const script = `#!/bin/sh\necho "$*" >> "$0.calls"\nif [ "$1" = --version ]; then ${onVersion}; else ${onRun}; fi\n`;
  const binary = join(scratch({ opencode: script }), 'opencode');
  chmodSync(binary, 0o755);
  const calls = () => (existsSync(`${binary}.calls`) ? readFileSync(`${binary}.calls`, 'utf8').trim().split('\n') : []);
  return { binary, calls, runs: () => calls().filter((call) => call.startsWith('run')) };
}

function waiting({ workspace }) {
  return expect.poll(() => existsSync(join(workspace, 'waiting'))).toBe(true);
}

describe('discovery', () => {
  const execution = { enabled: true, allowed_workspaces: ['/workspace'], allowed_models: [OPENCODE_MODEL] };

  it.each([
    [27, { enabled: false }],
    [28, { enabled: true }],
    [33, { enabled: true, execution }],
  ])('lists the %i tools of its manifest, and starts no OpenCode for that', async (count, settings) => {
    const { binary, calls } = fakeOpenCode();
    const { client } = await openHome({ opencode: { binary, ...settings } });
    const names = (await client.client.listTools()).tools.map(({ name }) => name);
    const manifest = readFileSync(join(ROOT, `manifests/tools-${count}.json`), 'utf8');
    expect(names).toHaveLength(count);
    expect(names.filter((name) => !manifest.includes(`"${name}"`))).toEqual([]);
    expect(calls()).toEqual([]);
  });

  it('starts no process once OpenCode is switched off, also for a tool that is still listed', async () => {
    const { binary, calls } = fakeOpenCode();
    const home = await openCodeHome(binary);
    writeHome(dirname(home.home), { opencode: { binary } });
    expect((await home.client.refusal('opencode_health')).code).toBe('not_configured');
    expect((await home.refusal(ANSWER)).code).toBe('not_configured');
    expect(await opencodeChecks(home.owner)).toEqual([]);
    expect(calls()).toEqual([]);
  });
});

describe('opencode_health', () => {
  it('gives the version, and what the owner allows', async () => {
    const { binary } = fakeOpenCode();
    const { client, workspace } = await openCodeHome(binary);
    expect(await client.call('opencode_health')).toMatchObject({
      ok: true,
      version: 'opencode v2.2.5',
      binary,
      allowed_workspaces: [workspace],
      execution_scope: expect.stringContaining('no sandbox'),
    });
  });

  it.each([
    ['fails', 'echo private 1; exit 3', 'agent_error'],
    ['prints no version', 'echo private', 'agent_error'],
    ['prints too much', 'yes private 1 | head -c 70000', 'limit_exceeded'],
    ['hangs', 'echo private 1; sleep 600', 'unavailable'],
  ])('reports a program that %s, without its output', async (title, onVersion, code) => {
    const { binary } = fakeOpenCode(onVersion);
    const version_timeout_seconds = title === 'hangs' ? 1 : 120;
    const { client } = await openHome({ opencode: { enabled: true, binary, version_timeout_seconds } });
    const error = await client.refusal('opencode_health');
    expect(error.code).toBe(code);
    expect(error.message).not.toContain('private');
  });
});

const BROWSER_LOGIN = { integrationID: 'browser', value: { type: 'oauth' } };
const KEY_LOGIN = { integrationID: 'keyed', value: { type: 'key' } };

it.each([
  ['a browser login', [BROWSER_LOGIN], []],
  ['a key, whose copy would take a browser login along', [BROWSER_LOGIN, KEY_LOGIN], [BROWSER_LOGIN]],
])('has doctor ask for a new login, and never a copy, where jobs lack %s', async (_, owners, forJobs) => {
  const { binary } = fakeOpenCode();
  const list = (logins) => `echo '${JSON.stringify(logins)}'`;
  const script = `[ "$1" = --version ] && exec echo 2.2.5\n[ "$OPENCODE_DB" ] && ${list(forJobs)} || ${list(owners)}`;
  writeFileSync(binary, `#!/bin/sh\n${script}\n`);
  const { owner } = await openCodeHome(binary);
  expect((await opencodeChecks(owner)).at(-1).fix).toMatch(/^Log in once for them: OPENCODE_DB=\S+ \S+ auth login/);
});

describe('submitting', () => {
  it('refuses what the policy or the limits forbid', async () => {
    const { binary, calls } = fakeOpenCode();
    const home = await openCodeHome(binary, { execution: { max_prompt_chars: 5 } });
    mkdirSync(join(home.workspace, 'below'));
    const cases = [
      [{ workspace: join(home.workspace, 'below') }, 'policy_denied'],
      [{ workspace: '.' }, 'policy_denied'],
      [{ model: 'other/model' }, 'policy_denied'],
      [{ prompt: '😀'.repeat(6) }, 'limit_exceeded'],
      [{ prompt: ' ' }, 'invalid_argument'],
      [{ request_id: 'a b' }, 'invalid_argument'],
      [{ session_id: '--auto' }, 'invalid_argument'],
      [{ session_id: 'ses_neverminted' }, 'not_found'],
    ];
    for (const [args, code] of cases) expect([args, (await home.refusal('true', args)).code]).toEqual([args, code]);
    expect(calls()).toEqual([]);
  });

  it("refuses a workspace that holds the bridge's home", async () => {
    const home = await openCodeHome(fakeOpenCode().binary);
    const workspace = dirname(home.home);
    const execution = { ...home.opencode.execution, allowed_workspaces: [workspace] };
    writeHome(workspace, { opencode: { ...home.opencode, execution } });
    expect((await home.refusal('true', { workspace })).message).toContain("overlaps the bridge's home");
    expect((await opencodeChecks(home.owner))[1]).toMatchObject({ name: 'OpenCode jobs', status: 'FAIL' });
  });

  it('runs one job at a time, and answers a retry before that', async () => {
    const { binary, runs } = fakeOpenCode();
    const home = await openCodeHome(binary);
    const first = await home.submit(WAIT, { request_id: 'one' });
    await waiting(home);
    expect(await home.submit(WAIT, { request_id: 'one', workspace: `${home.workspace}/.` })).toMatchObject({
      job_id: first.job_id,
      status: 'running',
      replayed: true,
    });
    expect((await home.refusal(ANSWER)).code).toBe('busy');

    await home.client.call('opencode_cancel_task', { job_id: first.job_id });
    await home.ended(first);
    expect((await home.client.call('opencode_recent_tasks')).jobs).toMatchObject([{ status: 'cancelled' }]);
    expect(runs()).toHaveLength(1);
  });

  it("passes neither --auto, the prompt nor permission settings, and none of the bridge's secrets", async () => {
    const { binary, runs } = fakeOpenCode();
    const home = await openCodeHome(binary, { env: { PROVIDER_KEY: 'theirs', ...BRIDGE_SECRETS } });
    const { job_id, session_id } = await home.run(`env > env.txt; ${ANSWER}`);
    const env = readFileSync(join(home.workspace, 'env.txt'), 'utf8');
    expect(runs()).toEqual([
      `run --standalone --format json --model ${OPENCODE_MODEL} --title bridge ${job_id} --session ${session_id}`,
    ]);
    expect(env.match(/^(OPENCODE|BRIDGE|PROVIDER)\w*/gm).sort()).toEqual(['BRIDGE_JOB', 'OPENCODE_DB', 'PROVIDER_KEY']);
    expect(env).not.toContain(SECRET);
  });

  it('resumes only a completed session, with its workspace and model', async () => {
    const home = await openCodeHome(fakeOpenCode().binary);
    const other = scratch();
    const wider = { allowed_workspaces: [home.workspace, other], allowed_models: [OPENCODE_MODEL, 'other/model'] };
    writeHome(dirname(home.home), { opencode: { ...home.opencode, execution: { enabled: true, ...wider } } });

    const { session_id } = await home.run(ANSWER, { model: 'other/model' });
    expect((await home.refusal(ANSWER, { session_id, workspace: other })).message).toContain('belongs to');
    expect((await home.refusal(ANSWER, { session_id, model: OPENCODE_MODEL })).message).toContain('uses the model');
    expect(await home.run('exit 1', { session_id })).toMatchObject({ status: 'failed', model: 'other/model' });
    expect((await home.refusal(ANSWER, { session_id })).message).toContain('did not complete');
  });
});

describe('outcomes', () => {
  it('gives each ending its status and reason', async () => {
    const home = await openCodeHome(fakeOpenCode().binary);
    const toolError = (error) =>
      print({ type: 'tool_use', part: { tool: 'shell', state: { status: 'error', error } } });
    const failure = print({ type: 'error', error: { name: 'APIError', data: { message: 'bad key=abc123' } } });
    const cases = [
      [`echo not JSON; ${toolError('Permission denied: /etc/x')}; ${ANSWER}`, 'completed', 'response_completed'],
      [`${toolError('Permission denied: shell')}; ${ANSWER}`, 'permission_required', 'native_permission_request'],
      [`${print({ type: 'permission.asked' })}; ${WAIT}`, 'permission_required', 'native_permission_request'],
      [`${print({ type: 'step_start', sessionID: 'ses_somebodyelse' })}; ${WAIT}`, 'failed', 'session_mismatch'],
      ['true', 'failed', 'no_response_evidence'],
      [`${ANSWER}; echo broke >&2; exit 2`, 'failed', 'nonzero_exit', 'OpenCode exited with code 2. broke'],
      [`${failure}; exit 1`, 'failed', 'cli_error_event', 'OpenCode failed: bad key=[REDACTED]'],
    ];
    for (const [script, status, transition_reason, cause] of cases) {
      expect(await home.run(script)).toMatchObject({ status, transition_reason, ...(cause && { cause }) });
    }
  });

  it('caps the log, keeps the answer, and pages with a next_offset that is never null', async () => {
    const home = await openCodeHome(fakeOpenCode().binary, { execution: { max_output_bytes: 65_536 } });
    const ack = await home.submit(`yes ไทย😀 | head -n 20000; ${ANSWER}`);
    const first = await home.ended(ack, { max_chars: 5 });
    expect(first).toMatchObject({ status: 'completed', answer: 'Done.', output_truncated: true });
    expect(first).toMatchObject({ content: 'ไทย😀\n', next_offset: 5, truncated: true });
    const end = first.total_chars;
    expect(await home.ended(ack, { offset: end })).toMatchObject({ content: '', next_offset: end, truncated: false });
  });

  it('shortens the answer beside a full page, to keep the reply within 40,000 characters', async () => {
    const home = await openCodeHome(fakeOpenCode().binary);
    const { job_id } = await home.run(
      `printf '%s\\n' '${JSON.stringify({ type: 'text', part: { text: 'abc"'.repeat(6100) } })}'`,
    );
    const reply = await home.client.reply('opencode_task_result', { job_id, view: 'answer', max_chars: 24_000 });
    expect(reply.structuredContent.content).toHaveLength(24_000);
    expect(reply.content[0].text.length).toBeLessThanOrEqual(40_000);
  });

  describe('a prompt too long for one write, when the supervisor is lost', () => {
    const execution = { max_prompt_chars: 131_072 };
    const padding = `# ${'ก'.repeat(130_000)}\n`;

    it('ends an OpenCode that has only a part of it', async () => {
      const { binary } = fakeOpenCode(undefined, 'head -c 1 > /dev/null; touch waiting; sleep 600');
      const home = await openCodeHome(binary, { execution });
      const ack = await home.submit(padding);
      await waiting(home);
      const { supervisor, child } = home.stored(ack.job_id);
      await kill(supervisor);
      expect(await home.ended(ack)).toMatchObject({ status: 'failed', transition_reason: 'prompt_delivery_failed' });
      await gone(child);
    });

    it('lets an OpenCode that has all of it finish', async () => {
      const home = await openCodeHome(fakeOpenCode().binary, { execution });
      const ack = await home.submit(`${padding}${WAIT}; ${ANSWER}`);
      await waiting(home);
      await expect.poll(() => home.stored(ack.job_id).report.sendingPrompt).toBe(false);
      await kill(home.stored(ack.job_id).supervisor);
      const ended = home.ended(ack);
      await expect.poll(() => home.stored(ack.job_id).report.adopted).toBe(true);
      rmSync(join(home.workspace, 'README.md'));
      expect(await ended).toMatchObject({ status: 'completed', answer: 'Done.' });
    });
  });

  it('blocks new jobs after an unknown outcome, until it is settled', async () => {
    const home = await openCodeHome(fakeOpenCode().binary);
    const ack = await home.submit(WAIT);
    await waiting(home);
    await home.client.close();
    await kill(home.stored(ack.job_id).supervisor);
    await kill(home.stored(ack.job_id).child);

    const client = await home.join();
    const again = { prompt: ANSWER, workspace: home.workspace, request_id: 'again', wait_seconds: 60 };
    expect(await client.call('opencode_task_status', { job_id: ack.job_id, wait_seconds: 60 })).toMatchObject({
      status: 'unknown_exit',
      transition_reason: 'worker_identity_lost',
    });
    expect((await client.refusal('opencode_submit_task', again)).action).toContain('bridge jobs resolve');
    finishJob(home.owner, home.stored(ack.job_id), 'unknown', { state: 'failed', actor: 'owner', reason: 'resolved' });
    expect((await client.call('opencode_submit_task', again)).status).toBe('completed');
  });
});

describe('require_approval', () => {
  it('runs nothing until the owner approves, and checks the policy again then', async () => {
    const { binary, runs } = fakeOpenCode();
    const home = await openCodeHome(binary, { execution: { require_approval: true } });
    const [denied, approved] = [await home.submit(ANSWER), await home.submit(ANSWER)];
    expect(approved.status).toBe('pending_local_approval');
    await home.answer(denied.job_id, 'denied');
    expect((await home.ended(denied)).status).toBe('denied');

    const file = join(home.home, 'bridge-config.json');
    const allowed = readFileSync(file, 'utf8');
    writeFileSync(file, allowed.replace(OPENCODE_MODEL, 'other/model'));
    await expect(home.answer(approved.job_id, 'approved')).rejects.toMatchObject({ code: 'policy_denied' });
    expect(runs()).toEqual([]);

    writeFileSync(file, allowed);
    await home.answer(approved.job_id, 'approved');
    expect(await home.ended(approved)).toMatchObject({ status: 'completed', answer: 'Done.' });
  });

  it('queues a job that is approved while another runs, and holds it while that outcome is unknown', async () => {
    const { binary, runs } = fakeOpenCode();
    const home = await openCodeHome(binary, { execution: { require_approval: true } });
    const [first, second] = [await home.submit(WAIT), await home.submit(ANSWER)];
    const { supervisor, child } = await home.answer(first.job_id, 'approved');
    await waiting(home);
    expect((await home.answer(second.job_id, 'approved')).state).toBe('queued');

    finishJob(home.owner, home.stored(first.job_id), 'running', { state: 'unknown', actor: 'test', reason: 'lost' });
    for (const id of [supervisor, child]) await kill(id);
    const held = await home.client.call('opencode_task_status', { job_id: second.job_id, wait_seconds: 2 });
    expect([held.status, runs().length]).toEqual(['pending', 1]);
    finishJob(home.owner, home.stored(first.job_id), 'unknown', { state: 'failed', actor: 'test', reason: 'resolved' });
    expect((await home.ended(second)).status).toBe('completed');
  });

  it('lets at most 20 jobs wait', async () => {
    const home = await openCodeHome(fakeOpenCode().binary, { execution: { require_approval: true } });
    const { job_id } = await home.submit(ANSWER);
    // Copies of one row, which are quicker than twenty submits.
    const columns = 'agent, state, caller, fingerprint, slot, spec, max_runtime_seconds, created, supervisor';
    const copy = `INSERT INTO jobs (id, ${columns}) SELECT ?, ${columns} FROM jobs WHERE id = ?`;
    const ask = "INSERT INTO approvals (job_id, state, subject, created, expires) VALUES (?, 'pending', '{}', 0, 1e10)";
    home.owner.db.transaction(() => {
      for (let count = 1; count < 20; count++) {
        home.owner.db.run(copy, `copy${count}`, job_id);
        home.owner.db.run(ask, `copy${count}`);
      }
    });
    expect((await home.refusal(ANSWER)).message).toBe('20 OpenCode jobs are waiting for approval already.');
  });
});
