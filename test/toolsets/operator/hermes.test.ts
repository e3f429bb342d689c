// The operator tools against the real Hermes, with two profiles.
import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { inspectProcess, isAlive, signalProcess } from '../../../src/core/os/identity.js';
import { findDaemon } from '../../../src/toolsets/operator/hermes-daemon/status.js';
import { connect, writeHome } from '../../support/bridge.js';
import { HERMES, hermesMissing, startHermes } from '../../support/hermes.js';
import { describeUnless } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { EVERYTHING, skill } from './support.js';

const RACERS = 12;

describeUnless(hermesMissing, 'the operator tools on a real Hermes', () => {
  let model: Awaited<ReturnType<typeof startScriptedModel>>;
  let hermes: Awaited<ReturnType<typeof startHermes>>;
  let server: Awaited<ReturnType<typeof connect>>;
  let home: string;
  let tasks = 0;

  const apply = (name: string, args: object) => server.call(name, { ...args, dry_run: false });
  const api = async (path: string) =>
    (await fetch(hermes.url + path, { headers: { authorization: `Bearer ${hermes.key}` } })).json();

  /** Has Hermes answer a prompt, and returns its last request to the model. */
  async function ask(script = 'SAY:ok') {
    const request_id = `task-${++tasks}`;
    const prompt = `[${request_id}]\n${script}`;
    const { run_id } = await server.call('hermes_submit_task', { prompt, request_id, wait_seconds: 60 });
    await expect.poll(async () => (await server.call('hermes_task_status', { run_id })).status).toBe('completed');
    return model.requestsWith(`[${request_id}]`).at(-1);
  }

  beforeAll(async () => {
    const folder = scratch();
    model = await startScriptedModel();
    hermes = await startHermes(folder, model.url, {
      platform_toolsets: { api_server: ['memory', 'skills', 'no_mcp'] },
    });
    const work = join(hermes.home, 'profiles/work');
    mkdirSync(work, { recursive: true });
    // As in a cloned profile, the port and key are those of the default one's gateway.
    for (const file of ['config.yaml', '.env', '.update_check'])
      copyFileSync(join(hermes.home, file), join(work, file));
    const operator = { ...EVERYTHING, hermes_binary: HERMES };
    home = writeHome(folder, { toolsets: ['core', 'operator'], hermes_env: hermes.envFile, operator });
    server = await connect(home, { env: hermes.env });
  });

  afterAll(async () => {
    await server?.close();
    const { id } = findDaemon(hermes.home);
    if (id) signalProcess(id, 'SIGKILL');
    await hermes.stop();
    await model.close();
  });

  it("puts a new skill and a new memory into the model's next request", async () => {
    await apply('hermes_skill_create', { name: 'tide-tables', content: skill('tide-tables', 'High water at noon.') });
    await apply('hermes_memory', { action: 'add', content: 'The boat is called Søstjerne.' });
    const { text } = await ask();
    expect(text).toContain('About tide-tables');
    expect(text).toContain('The boat is called Søstjerne.');

    await apply('hermes_skill_patch', { name: 'tide-tables', old_string: 'noon', new_string: 'dusk' });
    expect((await ask('CALL:skill_view {"name":"tide-tables"}')).text).toContain('High water at dusk.');
  });

  it('finds a conversation', async () => {
    await ask('SAY:The albatross flew to 東京都 at half-past one.');
    for (const query of ['ALBATROSS flew', '"half-past one" albatross', '東京']) {
      const { content } = await server.reply('hermes_session_search', { query });
      expect(content[0].text).toMatch(/^\S+ \[assistant\] The albatross flew/);
    }
    expect((await server.call('hermes_session_search', { query: 'albatross NOT (' })).hits).toEqual([]);
  });

  it('makes a config edit that the next run obeys', async () => {
    await apply('hermes_config_set', { key_path: 'model.default', value: 'another-model' });
    expect((await ask()).body.model).toBe('another-model');
  });

  it('creates, runs, pauses, copies and moves scheduled jobs', async () => {
    const { job_id } = await apply('hermes_cron_create', { name: 'Tides', schedule: 'every 2h', prompt: 'SAY:tides' });
    const listed = async () => (await api('/api/jobs?include_disabled=true')).jobs;
    expect(await listed()).toMatchObject([{ id: job_id, name: 'Tides', enabled: true }]);

    // Without -p, Hermes's CLI would look for the job in this profile.
    writeFileSync(join(hermes.home, 'active_profile'), 'work\n');
    expect(await apply('hermes_cron_run', { job_id: 'tides' })).toMatchObject({ job: { last_status: 'ok' } });
    expect(model.requestsWith('SAY:tides')).toHaveLength(1);

    await apply('hermes_cron_pause', { job_id, reason: 'Low season' });
    expect(await listed()).toMatchObject([{ enabled: false, state: 'paused', paused_reason: 'Low season' }]);
    await apply('hermes_cron_resume', { job_id });
    expect(await listed()).toMatchObject([{ enabled: true, state: 'scheduled' }]);

    const copy = await apply('hermes_cron_copy', { source_profile: 'default', target_profile: 'work', job_id });
    // This profile has no gateway, so the CLI creates the job.
    const winds = await apply('hermes_cron_create', {
      profile: 'work',
      name: '-Winds',
      schedule: '0 9 * * *',
      prompt: '--all',
    });
    const moved = await apply('hermes_cron_move', {
      source_profile: 'work',
      target_profile: 'default',
      job_id: '-winds',
    });
    expect(await listed()).toMatchObject([
      { id: job_id },
      { id: moved.new_target_job_id, prompt: '--all', enabled: true },
    ]);
    const { stdout } = await promisify(execFile)(HERMES, ['-p', 'work', 'cron', 'list', '--all'], { env: hermes.env });
    expect(stdout).toContain(`${copy.new_target_job_id} [active]`);
    expect(stdout).toContain(`${winds.job_id} [paused]`);
  });

  it.each(['default', 'work'])('reports a schedule that Hermes turns down, in the profile %s', async (profile) => {
    const args = { profile, name: 'Bad', schedule: 'whenever', prompt: 'x', dry_run: false };
    expect(await server.refusal('hermes_cron_create', args)).toMatch(/^Hermes did not create the job/);
  });

  it("loses no memory entry in a race with Hermes's own writer", async () => {
    // It adds without a pause, a hundred times as fast as a model would, until it sees our last entry.
    const writer = `
from tools.memory_tool import MemoryStore
store, count = MemoryStore(user_char_limit=10**6), 0
while sum(entry.startswith('ours') for entry in store.user_entries) < ${RACERS} and count < 3000:
    assert store.add('user', f'theirs {count}')['success']
    count += 1
print(count)`;
    await apply('hermes_config_set', { key_path: 'memory.user_char_limit', value: 1_000_000 });
    const theirs = promisify(execFile)(join(dirname(HERMES), 'python'), ['-c', writer], { env: hermes.env });
    await expect
      .poll(async () => (await server.call('hermes_memory', { target: 'user' })).entry_count)
      .toBeGreaterThan(0);
    const ours = Array.from({ length: RACERS }, (_, index) => `ours ${index}`);
    for (const content of ours) await apply('hermes_memory', { action: 'add', target: 'user', content });
    const expected = [
      ...ours,
      ...Array.from({ length: Number((await theirs).stdout) }, (_, index) => `theirs ${index}`),
    ];
    const entries = readFileSync(join(hermes.home, 'memories/USER.md'), 'utf8').split('\n§\n');
    expect(entries.toSorted()).toEqual(expected.toSorted());
    expect(entries.slice(entries.indexOf('ours 0'), entries.indexOf(`ours ${RACERS - 1}`)).join()).toContain('theirs');
  });

  it('diagnoses and recovers a killed gateway, which then outlives the bridge', async () => {
    const status = await server.call('hermes_gateway_status');
    expect(status.adapters).toContainEqual({ name: 'api_server', connected: true });
    expect(await server.call('hermes_operator_doctor')).toMatchObject({ ok: true, overall_status: 'PASS' });

    await hermes.kill();
    expect(await server.call('hermes_operator_doctor')).toMatchObject({
      ok: false,
      overall_status: 'FAIL',
      failed_checks: ['gateway_status'],
      checks: { gateway_status: { code: 'GATEWAY_DEAD_PID' } },
    });
    expect(await server.call('hermes_operator_recover', { apply: true })).toMatchObject({
      ok: true,
      mutations_performed: 1,
    });
    const { id, pid } = findDaemon(hermes.home);
    expect(inspectProcess(Number(pid))?.group).toBe(pid);

    await server.kill();
    server = await connect(home, { env: hermes.env });
    expect(await api('/health/detailed')).toMatchObject({ pid });
    expect(await server.call('hermes_operator_recover', { apply: true })).toMatchObject({ mutations_attempted: 0 });
    expect(isAlive(id)).toBe(true);
  });

  it('restarts a live gateway, which then lists a skill that came later', async () => {
    await ask();
    const { note } = await apply('hermes_skill_create', { name: 'knots', content: skill('knots') });
    expect(note).toContain('only after a restart');
    const { id } = findDaemon(hermes.home);
    await apply('hermes_gateway_restart', {});
    expect(isAlive(id)).toBe(false);
    expect((await ask()).text).toContain('About knots');
  });
});
