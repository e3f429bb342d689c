import { describe, expect, it } from 'vitest';
import { describeNeeding } from '../support/needs.js';
import { writeFiles } from '../support/scratch.js';
import { CHANGES, commitAll, installation, skill } from '../toolsets/operator/support.js';

const MIB = 1024 * 1024;
const GREET = 'hermes/skills/social/greet';

const many = (count: number, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
const described = (description: string) => `---\nname: x\ndescription: ${description}\n---\nBody\n`;

describe('a call past a limit', () => {
  const hermes = installation();
  const cron = (field: string) => ({ ...CHANGES.hermes_cron_create, [field]: 'x'.repeat(201) });

  it.each([
    ['hermes_write_file', '4 MiB', { path: 'b.txt', content: `${'é'.repeat(2 * MIB)}x` }],
    ['hermes_skill_create', '1024 characters', { name: 'x', content: described('d'.repeat(1025)) }],
    ['hermes_memory', '1375', { action: 'add', target: 'user', content: 'm'.repeat(1376) }],
    ['hermes_cron_create', 'name must have 1 to 200', cron('name')],
    ['hermes_cron_create', 'schedule must have 1 to 200', cron('schedule')],
    ['hermes_cron_create', 'deliver must have 1 to 200', cron('deliver')],
    ['hermes_config_get', '1 to 12 keys', { key_path: Array(13).fill('a').join('.') }],
    ['hermes_config_patch', '32 levels', { old_string: '90', new_string: nested(32) }],
  ])('of %s is refused with "%s"', async (tool, words, args) => {
    expect(JSON.stringify(await hermes.failure(tool, args))).toContain(words);
  });
});

describe('a search', () => {
  it('shows 300 characters of a line, and 30,000 in all', async () => {
    const hermes = installation({}, { 'project/a.txt': `${'needle '.repeat(50)}\n`.repeat(200) });
    const { matches, truncated } = await hermes.call('hermes_search_files', { pattern: 'needle', limit: 200 });
    expect([matches[0].content.length, truncated]).toEqual([300, true]);
    expect(JSON.stringify(matches).length).toBeLessThan(30_000);
  });
});

describe('skills', () => {
  it('are listed 100 at a time, and shown up to 80,000 characters', async () => {
    const skills = many(100, (n) => [`hermes/skills/s${n}/SKILL.md`, skill(`s${n}`)]);
    const hermes = installation({}, { ...skills, [`${GREET}/SKILL.md`]: skill('greet', 'Hi. '.repeat(20_000)) });
    const listed = await hermes.call('hermes_skill_list');
    expect([listed.count, listed.skills.length]).toEqual([101, 100]);
    expect((await hermes.call('hermes_skill_view', { name: 'greet' })).content).toHaveLength(80_000);
  });
});

it('shows config.yaml in part, and refuses a part that is too large even so', async () => {
  const text = 'a b '.repeat(501);
  const config = { text, deep: JSON.parse(nested(7)), wide: many(18, (n) => [`text_${n}`, text]) };
  const hermes = installation({}, { 'hermes/config.yaml': JSON.stringify(config) });
  const get = async (key_path: string) => (await hermes.call('hermes_config_get', { key_path })).value;
  expect(await get('text')).toHaveLength(2000);
  expect(JSON.stringify(await get('deep'))).toBe(nested(6).replace('1', '"…"'));
  expect(await hermes.failure('hermes_config_get', { key_path: 'wide' })).toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

it('shows 20,000 characters of the diff in a plan', async () => {
  const content = `${'word '.repeat(100)}\n`.repeat(50);
  const { plan } = await installation().call('hermes_write_file', { path: 'notes.txt', content });
  expect(plan.diff).toHaveLength(20_000);
});

describeNeeding({ git: 'git' }, 'a git diff', () => {
  it('is cut at 30,000 characters', async () => {
    const hermes = installation();
    commitAll(hermes.at('project'));
    writeFiles(hermes.folder, { 'project/notes.txt': `${'word '.repeat(100)}\n`.repeat(70) });
    const { stdout, truncated } = await hermes.call('hermes_git_diff', { workdir: '.' });
    expect([stdout.length, truncated]).toEqual([30_000, true]);
  });
});
