import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { editJson } from '../../../../src/core/base/config/edit-json.js';
import { locateHome } from '../../../../src/core/base/home.js';
import { editConfig } from '../../../../src/core/os/edit-config.js';
import { scratch } from '../../../support/scratch.js';

const homeWith = (text: string) => locateHome(scratch({ 'bridge-config.json': text }));
const textOf = (home) => readFileSync(home.configFile, 'utf8');
const HERMES_OFF = { key: ['hermes', 'enabled'], value: false };

describe('editConfig', () => {
  it('keeps comments beside their keys, and keeps tabs, line ends and the mode', () => {
    const home = homeWith('{\r\n\t// mine\r\n\t"schema_version": 1 // always\r\n}\r\n');
    chmodSync(home.configFile, 0o640);
    expect(editConfig(home, [HERMES_OFF])).toBe(true);
    expect(textOf(home)).toBe(
      '{\r\n\t"hermes": {\r\n\t\t"enabled": false\r\n\t},\r\n\t// mine\r\n\t"schema_version": 1 // always\r\n}\r\n',
    );
    expect(statSync(home.configFile).mode & 0o777).toBe(0o640);
    expect(editConfig(home, [HERMES_OFF])).toBe(false);
  });

  it('creates a private file in a private folder', () => {
    const home = locateHome(join(scratch(), 'new'));
    editConfig(home, [HERMES_OFF]);
    expect(JSON.parse(textOf(home))).toEqual({ schema_version: 1, hermes: { enabled: false } });
    expect([home.root, home.configFile].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  it('writes through a link', () => {
    const folder = scratch({ 'dotfiles.json': '{}' });
    symlinkSync('dotfiles.json', join(folder, 'bridge-config.json'));
    editConfig(locateHome(folder), [HERMES_OFF]);
    expect(lstatSync(join(folder, 'bridge-config.json')).isSymbolicLink()).toBe(true);
    expect(readFileSync(join(folder, 'dotfiles.json'), 'utf8')).toContain('"enabled": false');
  });

  it.each([
    ['one change is invalid', '{}', { key: ['audit', 'max_bytes'], value: 1 }, 'audit.max_bytes must be'],
    ['the file is broken', '{\n"a" 1}', HERMES_OFF, 'line 2'],
    ['a key is repeated', '{"hermes": {}, "hermes": {}}', HERMES_OFF, 'repeats'],
    ['the parent is no object', '{"toolsets": ["core"]}', { key: ['toolsets', 'x'], value: 1 }, 'toolsets.x'],
  ])('changes nothing when %s', (_case, text, change, message) => {
    const home = homeWith(text);
    expect(() => editConfig(home, [HERMES_OFF, change])).toThrow(message);
    expect(textOf(home)).toBe(text);
  });
});

describe('editJson', () => {
  it("removes a key and keeps its neighbours' comments", () => {
    const text = '{\n  "a": 1, // about a\n  "b": 2\n}';
    expect(editJson(text, [{ key: ['b'], value: undefined }], 'f')).toBe('{\n  "a": 1 // about a\n}');
  });

  it('removes any item of a list, however it is laid out', () => {
    const cases = fc.tuple(fc.array(fc.jsonValue(), { minLength: 1 }), fc.nat(), fc.constantFrom(0, 2));
    const property = fc.property(cases, ([list, pick, indent]) => {
      const index = pick % list.length;
      const edited = editJson(
        JSON.stringify({ list }, null, indent),
        [{ key: ['list', index], value: undefined }],
        'f',
      );
      expect(JSON.stringify(JSON.parse(edited).list)).toBe(JSON.stringify(list.toSpliced(index, 1)));
    });
    fc.assert(property, { seed: 1 });
  });
});
