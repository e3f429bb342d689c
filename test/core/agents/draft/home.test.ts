import { linkSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { prepareTurn } from '../../../../src/core/agents/draft-home.js';
import { installationOf, shareSkills } from '../../../../src/core/agents/draft-shares.js';
import { scratch } from '../../../support/scratch.js';

const runner = { files: () => ({ '.agent/settings': 'new' }), launch: () => ({ env: {} }) };
const turn = { home: '/home/owner', path: '/bin' };

it.each([
  ['.agent', '.', symlinkSync],
  ['.agent/settings', 'settings', symlinkSync],
  ['.agent/settings', 'settings', linkSync],
  ['.agent/settings', 'missing', symlinkSync],
  ['.agent/skills', '.', symlinkSync],
  ['.agent/skills/tidy', '.', symlinkSync],
  ['.agent/RULES.md', 'settings', symlinkSync],
])('does not follow a link that an earlier job left at %s, to %s', (place, target, link) => {
  const [home, decoy, owner] = [scratch(), scratch({ settings: 'kept' }), scratch({ 'RULES.md': 'rule' })];
  mkdirSync(join(home, place, '..'), { recursive: true });
  link(join(decoy, target), join(home, place));
  const shares = [
    { source: owner, inHome: '.agent/skills/tidy' },
    { source: join(owner, 'RULES.md'), inHome: '.agent/RULES.md' },
  ];
  const gone = { source: join(owner, 'gone'), inHome: '.agent/gone' };

  expect(prepareTurn(runner, { shares: [...shares, gone] }, home, turn).shares).toEqual(shares);

  expect([readdirSync(decoy), readFileSync(join(decoy, 'settings'), 'utf8')]).toEqual([['settings'], 'kept']);
  expect(readFileSync(join(home, '.agent/settings'), 'utf8')).toBe('new');
  expect(lstatSync(join(home, place)).isSymbolicLink()).toBe(false);
});

it("shares a linked skill's target, and no hidden record or broken link", () => {
  const [skills, elsewhere] = [scratch({ '.system/a': '' }), scratch()];
  symlinkSync(elsewhere, join(skills, 'linked'));
  symlinkSync('missing', join(skills, 'broken'));
  expect(shareSkills(skills, '.agent/skills')).toEqual([{ source: elsewhere, inHome: '.agent/skills/linked' }]);
});

it.each([
  ['/opt/lib/node_modules/.pnpm/a/node_modules/a/bin/a.js', '/opt/lib/node_modules'],
  ['/home/owner/bin/a', '/home/owner/bin/a'],
])('takes the installation of %s to be %s', (program, installation) => {
  expect(installationOf(program)).toBe(installation);
});
