import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { writeFiles } from '../../support/scratch.js';
import { CHANGES, EVERYTHING, installation, skill } from './support.js';

const DAY_MS = 86_400_000;

afterEach(() => void vi.useRealTimers());

describe('a backup', () => {
  const write = async (hermes, content, path = 'notes.txt') =>
    (await hermes.apply('hermes_workspace_write_file', { path, content })).backup;

  it("lies in the bridge's home, and never beside its file", async () => {
    const hermes = installation();
    const tools = ['workspace_patch', 'owner_write_file', 'config_set', 'env_set_nonsecret', 'memory', 'cron_pause'];
    for (const tool of [...tools, 'skill_patch'].map((name) => `hermes_${name}`)) {
      expect((await hermes.apply(tool, CHANGES[tool])).backup, tool).toContain(
        `${hermes.home}/state/operator-backups/`,
      );
    }
    const names = ['project', 'hermes'].flatMap((folder) => readdirSync(hermes.at(folder), { recursive: true }));
    expect(names.filter((name) => name.includes('.bak'))).toEqual([]);
  });

  it('can be read back only while its file can be read', async () => {
    const hermes = installation();
    const path = await write(hermes, 'new');
    expect((await hermes.call('hermes_read_file', { path })).content).toBe('one\ntwo\n');
    const { backup } = await hermes.apply('hermes_env_set_nonsecret', CHANGES.hermes_env_set_nonsecret);
    expect((await hermes.failure('hermes_read_file', { path: backup })).code).toBe('PERMISSION_DENIED');
    expect((await hermes.failure('hermes_owner_write_file', { path, content: '' })).code).toBe('PERMISSION_DENIED');
    hermes.configure({ ...EVERYTHING, allowed_paths: [] });
    expect((await hermes.failure('hermes_read_file', { path })).code).toBe('PERMISSION_DENIED');
  });

  it('goes after 20 later versions of its file, or after 30 days', async () => {
    const earlier = 'project/notes.txt.bak.20200101-000000';
    const hermes = installation(EVERYTHING, { [earlier]: 'mine' });
    const other = await write(hermes, '{}', 'package.json');
    const backups = [];
    for (let version = 0; version < 22; version++) backups.push(await write(hermes, `${version}`));
    const folder = dirname(other);
    const kept = readdirSync(folder).filter((name) => name.startsWith('notes.txt'));
    const versions = kept.map((name) => Number(readFileSync(`${folder}/${name}`, 'utf8'))).sort((a, b) => a - b);
    expect(versions).toEqual(Array.from({ length: 20 }, (_, index) => index + 1));

    vi.setSystemTime(Date.now() + 29 * DAY_MS);
    await write(hermes, 'later');
    expect(existsSync(other)).toBe(true);
    vi.setSystemTime(Date.now() + 2 * DAY_MS);
    await write(hermes, 'last');
    expect([existsSync(other), hermes.read(earlier)]).toEqual([false, 'mine']);
  });

  it('of a whole skill goes after 20 later ones', async () => {
    const hermes = installation();
    let backup;
    for (let round = 0; round < 21; round++) {
      writeFiles(hermes.folder, { 'hermes/skills/again/SKILL.md': skill('again') });
      ({ backup } = await hermes.apply('hermes_skill_delete', { name: 'again' }));
    }
    expect([existsSync(backup), readdirSync(dirname(backup)).length]).toEqual([true, 20]);
  });
});
