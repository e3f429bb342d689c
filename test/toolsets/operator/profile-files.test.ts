// Scheduled jobs, skills, memory and the gateway's records, in the cases that a real Hermes does not easily produce.
import { chmodSync, existsSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { inspectProcess } from '../../../src/core/os/identity.js';
import { operatorChecks } from '../../../src/toolsets/operator/health/checks.js';
import { writeHome } from '../../support/bridge.js';
import { writeFiles } from '../../support/scratch.js';
import { CHANGES, EVERYTHING, installation, job, skill } from './support.js';

const pair = { source_profile: 'default', target_profile: 'work' };
const WORK_JOBS = 'hermes/profiles/work/cron/jobs.json';

describe('scheduled jobs', () => {
  it('are copied with their settings and without their history, once', async () => {
    const kept = { model: 'm', enabled_toolsets: ['web'], skills: ['greet'] };
    const original = job('aaaaaaaaaaaa', 'Daily', { ...kept, last_status: 'ok', repeat: { times: 5, completed: 2 } });
    const hermes = installation(EVERYTHING, { 'hermes/cron/jobs.json': `\uFEFF${JSON.stringify([original])}` });
    const { warnings } = await hermes.apply('hermes_cron_copy', { ...pair, job_id: 'daily' });
    const [copy] = JSON.parse(hermes.read(WORK_JOBS)).jobs;
    expect(copy).toMatchObject({ ...kept, prompt: original.prompt, repeat: { times: 5, completed: 0 } });
    expect([copy.last_status, warnings]).toEqual([undefined, ['The target lacks the skill greet.']]);
    expect(await hermes.failure('hermes_cron_copy', { ...pair, job_id: 'daily' })).toMatchObject({ code: 'CONFLICT' });
  });

  it.each(['{"jobs": [', '{"jobs": 5}', ''])('that are stored as %j are not overwritten', async (broken) => {
    const hermes = installation(EVERYTHING, { [WORK_JOBS]: broken });
    expect(await hermes.failure('hermes_cron_copy', { ...pair, job_id: 'daily' })).toMatchObject({
      code: 'CRON_COPY_ERROR',
    });
    expect(hermes.read(WORK_JOBS)).toBe(broken);
  });

  it.each(['create', 'run', 'resume'])('are not taken to %s because the CLI exits 0', async (verb) => {
    const hermes = installation();
    const { error } = await hermes.failure(`hermes_cron_${verb}`, CHANGES[`hermes_cron_${verb}`]);
    expect(error).toBe(`Hermes did not ${verb} the job. Failed to do that`);
    expect(hermes.read('hermes/started')).toContain(`-p default cron ${verb}`);
  });

  it('stay with the source when the trial of a move fails', async () => {
    const hermes = installation();
    const result = await hermes.failure('hermes_cron_move', { ...pair, job_id: 'daily', test_run_target: true });
    expect(result).toMatchObject({ partial: true, pause_result: null, test_run_result: { success: false } });
    expect(await hermes.call('hermes_cron_status')).toMatchObject({ enabled_count: 1 });
    expect(await hermes.call('hermes_cron_status', { profile: 'work' })).toMatchObject({
      enabled_count: 0,
      jobs_count: 1,
    });
  });

  it('are listed in pages without their prompts, and take no prompt over the limit', async () => {
    const jobs = Array.from({ length: 41 }, (_, index) => job(`${index}`, `Job ${index}`));
    const hermes = installation(EVERYTHING, { 'hermes/cron/jobs.json': JSON.stringify({ jobs }) });
    expect(await hermes.call('hermes_cron_list')).toMatchObject({ count: 41, truncated: true });
    const last = await hermes.call('hermes_cron_list', { offset: 40 });
    expect(last.jobs).toMatchObject([{ name: 'Job 40', prompt_len: 16 }]);
    expect(JSON.stringify(last)).not.toContain('private');
    const long = { ...CHANGES.hermes_cron_create, prompt: 'x'.repeat(5001) };
    expect(await hermes.failure('hermes_cron_create', long)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });
});

describe('skills', () => {
  it('are found by either name, however the file was saved', async () => {
    const saved = `\uFEFF${skill('waves').replaceAll('\n', '\r\n')}`;
    const hermes = installation(EVERYTHING, {
      'hermes/skills/Sea/SKILL.md': saved,
      'hermes/skills/.archive/old/SKILL.md': skill('old'),
    });
    expect((await hermes.call('hermes_skill_list')).skills.map(({ name }) => name)).toEqual([
      'waves',
      'greet',
      'report',
    ]);
    for (const name of ['WAVES', 'sea'])
      expect((await hermes.reply('hermes_skill_view', { name })).content[0].text).toBe(saved);
  });

  it('are copied, synced and deleted with nothing lost', async () => {
    const hermes = installation(EVERYTHING, { 'hermes/skills/social/greet/scripts/hi.sh': 'echo hi' });
    chmodSync(hermes.at('hermes/skills/social/greet/scripts/hi.sh'), 0o700);
    await hermes.apply('hermes_skill_copy', { ...pair, name: 'greet' });
    expect(statSync(hermes.at('hermes/profiles/work/skills/social/greet/scripts/hi.sh')).mode & 0o777).toBe(0o700);
    await hermes.apply('hermes_skill_edit', { profile: 'work', name: 'greet', content: skill('greet', 'Wave.') });
    expect((await hermes.failure('hermes_skill_view', { name: 'greet' })).error).toContain('Several skills match');

    const synced = await hermes.apply('hermes_skill_sync_to_default', { source_profile: 'work', name: 'greet' });
    expect(hermes.read('hermes/skills/social/greet/SKILL.md')).toContain('Wave.');
    const deleted = await hermes.apply('hermes_skill_delete', { name: 'greet' });
    expect([`${synced.backup}/SKILL.md`, `${deleted.backup}/SKILL.md`, deleted.path].map(existsSync)).toEqual([
      true,
      true,
      false,
    ]);
  });

  it.each([
    ['2,000 files', 1999, 0],
    ['32 MiB', 8, 4 * 1024 * 1024 - 10],
  ])('are copied with up to %s', async (_limit, count, size) => {
    const asset = (index: number) => `hermes/skills/social/greet/assets/${index}`;
    const names = Array.from({ length: count }, (_, index) => asset(index));
    const hermes = installation(EVERYTHING, Object.fromEntries(names.map((name) => [name, ''])));
    for (const name of size > 0 ? names : []) truncateSync(hermes.at(name), size);
    const args = { ...pair, name: 'greet' };
    expect((await hermes.call('hermes_skill_copy', args)).plan.file_count).toBe(count + 1);
    writeFiles(hermes.folder, { [asset(count)]: 'x'.repeat(100) });
    expect(await hermes.failure('hermes_skill_copy', args)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  it.each([
    ['{"greet": {"pinned": true}}', 'is pinned'],
    ['{', 'may be pinned'],
  ])('are not deleted when .usage.json holds %s', async (usage, reason) => {
    const hermes = installation(EVERYTHING, { 'hermes/skills/.usage.json': usage });
    expect((await hermes.failure('hermes_skill_delete', { name: 'greet' })).error).toContain(reason);
  });

  it.each([
    ['create', { name: '../x', content: skill('x') }, 'INVALID_ARGUMENT'],
    ['create', { name: 'social', content: skill('social') }, 'CONFLICT'],
    ['create', { name: 'x', content: 'No front matter' }, 'INVALID_ARGUMENT'],
    ['create', { name: 'x', content: skill('x', 'x'.repeat(100_000)) }, 'LIMIT_EXCEEDED'],
    ['patch', { old_string: 'name:', new_string: '[' }, 'INVALID_ARGUMENT'],
    ['write_file', { file_path: 'other/a.md', file_content: '' }, 'PERMISSION_DENIED'],
    ['write_file', { file_path: 'assets/a.pem', file_content: '' }, 'PERMISSION_DENIED'],
    ['write_file', { file_path: 'assets/a', file_content: 'x'.repeat(1024 * 1024 + 1) }, 'LIMIT_EXCEEDED'],
  ])('refuse bad %s %#', async (verb, args, code) => {
    expect(await installation().failure(`hermes_skill_${verb}`, { name: 'greet', ...args })).toMatchObject({ code });
  });
});

describe('memory', () => {
  it('is searched, replaced and removed by a part of an entry', async () => {
    const hermes = installation(EVERYTHING, {
      'hermes/memories/MEMORY.md': 'likes tea\r\n§\r\n\r\nlives by the sea\r\n',
    });
    expect((await hermes.call('hermes_memory', { content: 'TEA' })).entries).toEqual(['likes tea']);
    await hermes.apply('hermes_memory', { action: 'replace', old_text: 'tea', content: 'likes 🍵' });
    expect(hermes.read('hermes/memories/MEMORY.md')).toBe('likes 🍵\n§\nlives by the sea');
    expect(await hermes.apply('hermes_memory', { action: 'remove', old_text: 'sea' })).toMatchObject({
      usage: '7/2200 chars',
    });
    expect(await hermes.apply('hermes_memory', { action: 'add', content: 'likes 🍵' })).toMatchObject({
      changed: false,
    });
  });

  it.each([
    [{ action: 'add', content: 'x'.repeat(2200) }, 'LIMIT_EXCEEDED'],
    [{ action: 'add', content: 'a\n§\nb' }, 'INVALID_ARGUMENT'],
    [{ action: 'remove', old_text: 'li' }, 'CONFLICT'],
    [{ action: 'remove', old_text: 'coffee' }, 'NOT_FOUND'],
  ])('refuses bad change %#', async (args, code) => {
    expect(await installation().failure('hermes_memory', args)).toMatchObject({ code });
  });
});

describe('conversations', () => {
  it('are searched with a query of up to 500 characters', async () => {
    const hermes = installation();
    expect(await hermes.call('hermes_session_search', { query: 'x'.repeat(500) })).toMatchObject({ hits: [] });
    expect((await hermes.failure('hermes_session_search', { query: 'x'.repeat(501) })).error).toContain('500');
  });
});

describe('the gateway', () => {
  // This very process stands in for a gateway. It is only looked at.
  const record = (start_time?: number) => ({ 'hermes/gateway.pid': JSON.stringify({ pid: process.pid, start_time }) });
  const codeOf = async (hermes) => (await hermes.call('hermes_operator_doctor')).checks.gateway_status.code;

  it('is known by its pid and start time, and is stale without a heartbeat', async () => {
    const hermes = installation({});
    expect(await codeOf(hermes)).toBe('GATEWAY_UNREACHABLE');
    writeFiles(hermes.folder, record(1));
    expect(await codeOf(hermes)).toBe('GATEWAY_DEAD_PID');
    writeFiles(hermes.folder, {
      ...record(inspectProcess(process.pid)?.startTicks),
      'hermes/cron/ticker_heartbeat': '',
    });
    expect(await codeOf(hermes)).toBe('GATEWAY_OK');
    utimesSync(hermes.at('hermes/cron/ticker_heartbeat'), 0, 0);
    expect(await codeOf(hermes)).toBe('GATEWAY_STALE_HEARTBEAT');
  });

  it('is restarted through a service only if the unit names this profile', async () => {
    const hermes = installation();
    const verbWith = async (home: string) => {
      writeFiles(hermes.folder, {
        'user/.config/systemd/user/hermes-gateway.service': `Environment="HERMES_HOME=${home}"`,
      });
      return (await hermes.call('hermes_gateway_restart')).plan.argv.at(-1);
    };
    expect([await verbWith(hermes.at('hermes')), await verbWith('/elsewhere')]).toEqual(['restart', 'run']);
  });
});

describe('a broken profile', () => {
  it('still gives a snapshot, and fails `bridge doctor` only while the toolset is on', async () => {
    const hermes = installation({ level: 'cron' }, { 'hermes/cron/jobs.json': '{' });
    const snapshot = await hermes.call('hermes_operator_snapshot');
    expect(snapshot).toMatchObject({ cron: { error: expect.stringContaining('jobs.json') }, skills: { count: 1 } });
    const checks = () => operatorChecks(new Bridge(locateHome(hermes.home)));
    expect((await checks()).filter(({ status }) => status !== 'PASS')).toMatchObject([
      { name: 'Operator policy', status: 'WARN' },
      { name: 'Hermes cron (default)', status: 'FAIL' },
    ]);
    writeHome(hermes.folder, {});
    expect(await checks()).toEqual([]);
  });
});
