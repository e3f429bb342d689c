import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { hermesFiles } from '../../../src/core/base/config/hermes-files.js';
import { locateHome } from '../../../src/core/base/home.js';
import { buildProtection, compileProtection } from '../../../src/core/workspace/protection.js';
import { PROTECTED_NAMES } from '../../../src/core/workspace/secret-names.js';
import { scratch } from '../../support/scratch.js';

const hides = (names, path) => compileProtection({ names, paths: [] })('/project', path);

describe('protected names', () => {
  it.each([
    ...[
      '.env',
      '.ENV.local',
      'a/.envrc/b',
      '.pem',
      '.hidden.key',
      'line\nbreak.pem',
      '\n.pem',
      'a\\b.pem',
      'x.\u212Aey',
    ],
    ...['credentials.json', 'id_ecdsa.pub', 'a/.git/config', '.npmrc', '.netrc', 'bridge-config.json.bak'],
  ])('hide %j', (path) => expect(hides(PROTECTED_NAMES, path)).toBe(true));

  it.each(['', 'env', 'monkey', 'a.key.md', '.gitignore', '.github/ci.yml', 'src/state/store.ts'])(
    'leave %j alone',
    (path) => expect(hides(PROTECTED_NAMES, path)).toBe(false),
  );

  it('match as in a shell: only *, ? and [...] are special', () => {
    const letter = fc.constantFrom(...'aZ.!+@(){}|$^",-# ก😀');
    const piece = fc.oneof(
      letter.map((char) => [char, char]),
      letter.map((char) => ['?', char]),
      fc.string({ unit: letter, maxLength: 3 }).map((text) => ['*', text]),
      fc.constantFrom(['[a-c]', 'B'], ['[!a-c]', 'x'], ['[!a-c]', '😀'], ['[(+]', '(']),
    );
    const matches = fc.property(fc.array(piece, { minLength: 1, maxLength: 5 }), (pieces) => {
      const [pattern, name] = [0, 1].map((side) => pieces.map((pair) => pair[side]).join(''));
      fc.pre(!['', '.', '..'].includes(name));
      expect(hides([pattern], name), `${pattern} against ${name}`).toBe(true);
    });
    fc.assert(matches, { seed: 6, numRuns: 2000 });
    const misses = [
      ['{a,b}', 'a'],
      ['!a', 'b'],
      ['a|b', 'a'],
      ['[!a-c]', 'b'],
      ['a?', 'a'],
      ['a.b', 'axb'],
    ];
    expect(misses.filter(([pattern, name]) => hides([pattern], name))).toEqual([]);
  });
});

describe('protected paths', () => {
  it("cover a symlinked folder's target, but not a neighbour with a longer name", () => {
    const user = scratch({ 'dotfiles/aws/config': '' });
    symlinkSync('dotfiles/aws', join(user, '.aws'));
    vi.stubEnv('HOME', user);
    const test = compileProtection(
      buildProtection(locateHome(), [join(user, 'hermes.yaml')], { names: [], paths: [] }),
    );
    const paths = ['dotfiles/aws/config', 'dotfiles/AWS', 'hermes.yaml', 'dotfiles/aws-notes', 'dotfiles'];
    expect(paths.map((path) => test(user, path))).toEqual([true, true, true, false, false]);
  });

  it("cover each agent's own folders, also where a variable moves them", () => {
    const user = scratch();
    const moved = { HOME: '', CODEX_HOME: 'codex', XDG_CONFIG_HOME: 'settings', XDG_DATA_HOME: 'data' };
    for (const [name, folder] of Object.entries(moved)) vi.stubEnv(name, join(user, folder));
    const test = compileProtection(buildProtection(locateHome(), [], { names: [], paths: [] }));
    const own = ['.codex', 'codex', '.config/opencode', '.local/share/opencode', 'settings/opencode', 'data/opencode'];
    expect([...own, 'data/other'].filter((folder) => test(user, `${folder}/notes`))).toEqual(own);
  });
});

it.each([
  [{}, '', '/home/me/.hermes/.env', '/home/me/.hermes/config.yaml'],
  [{}, '/srv/hermes', '/srv/hermes/.env', '/srv/hermes/config.yaml'],
  [{ hermes_env: '~/h/.env' }, '/srv/hermes', '/home/me/h/.env', '/home/me/h/config.yaml'],
  [{ hermes_config: 'h.yaml' }, '', '/home/me/.hermes/.env', '/bridge/h.yaml'],
])("finds Hermes's files from %j and HERMES_HOME=%j", (settings, hermesHome, env, config) => {
  vi.stubEnv('HOME', '/home/me');
  vi.stubEnv('HERMES_HOME', hermesHome);
  expect(hermesFiles(locateHome('/bridge'), settings)).toEqual({ env, config });
});
