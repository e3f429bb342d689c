import fs from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { listChanges } from '../../../../src/core/workspace/changes/report.js';
import { scratch } from '../../../support/scratch.js';
import { commitAll, git, setUp } from './support.js';

// Few names, so that edits collide; `a`, `a b` and `a.txt` sort differently as names and as paths.
const name = fc.constantFrom('a', 'a b', 'a.txt', 'ไทย.txt', 'line\nbreak');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const text = fc.array(fc.constantFrom('one', 'สอง', '$Id$', '\n', '\r\n', '\r')).map((words) => words.join(''));
const existing = fc.nat();
const edit = fc.oneof(
  fc.record({ kind: fc.constant('write'), path, content: fc.oneof(text, fc.uint8Array()) }),
  fc.record({ kind: fc.constant('append'), existing, content: text }),
  fc.record({ kind: fc.constant('delete'), existing }),
  fc.record({ kind: fc.constant('rename'), existing, path }),
  fc.record({ kind: fc.constant('chmod'), existing, mode: fc.constantFrom(0o600, 0o640, 0o666, 0o755, 0o1777) }),
  fc.record({ kind: fc.constant('symlink'), path, target: fc.oneof(path, fc.constant('.')) }),
  fc.record({ kind: fc.constant('mkdir'), path }),
);
const edits = (minLength) => fc.array(edit, { minLength, maxLength: 12 });

it('undoes and redoes random edits over a dirty tree, byte for byte', async () => {
  const template = scratch({
    '.gitattributes': '*.txt text eol=crlf ident\n',
    'a/a.txt': 'one\r\ntwo\n',
    'ไทย.txt': 'หนึ่ง\n',
    'a b': Buffer.from([0, 13, 10]),
  });
  commitAll(template);
  git(template, 'config', 'core.autocrlf', 'true');

  const property = fc.asyncProperty(edits(2), edits(4), async (dirt, work) => {
    const w = setUp();
    fs.cpSync(template, w.root, { recursive: true });
    for (const one of dirt) apply(w, one);
    const before = w.tree();
    await w.job(() => {
      for (const one of work) apply(w, one);
    });
    const after = w.tree();

    const isFile = (entry) => entry?.includes(' ');
    const differing = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
    const files = differing.filter((key) => isFile(before[key]) || isFile(after[key])).map(toPath);
    const reported = listChanges(w.home, 'job').files.map((file) => file.path);
    expect(reported).toEqual(expect.arrayContaining(files));
    expect(differing.map(toPath)).toEqual(expect.arrayContaining(reported));

    await w.undo();
    expect(w.tree()).toEqual(before);
    await w.redo();
    expect(w.tree()).toEqual(after);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

const toPath = (key) => Buffer.from(key.slice(1), 'latin1').toString();

function apply(w, { kind, path, existing = 0, content, mode, target }) {
  const paths = Object.keys(w.tree())
    .filter((key) => !key.startsWith('/.git'))
    .map(toPath);
  if (!path && paths.length === 0) return;
  const old = paths[existing % paths.length];
  const stats = old && fs.lstatSync(w.at(old));
  if (kind === 'append' && stats.isFile()) fs.appendFileSync(w.at(old), content);
  if (kind === 'delete') w.remove(old);
  if (kind === 'chmod' && !stats.isSymbolicLink()) fs.chmodSync(w.at(old), stats.isFile() ? mode : mode | 0o700);
  if (kind === 'write') fs.writeFileSync(vacate(w, path), content);
  if (kind === 'symlink') fs.symlinkSync(target, vacate(w, path));
  if (kind === 'mkdir') fs.mkdirSync(vacate(w, path));
  if (kind === 'rename' && old) {
    w.move(old, 'moving');
    fs.renameSync(w.at('moving'), vacate(w, path));
  }
}

/** Makes room for a new entry, turning whatever is in the way of its parents into folders. */
function vacate(w, path) {
  const names = path.split('/');
  for (let depth = 1; depth <= names.length; depth++) {
    const at = w.at(names.slice(0, depth).join('/'));
    const stats = fs.lstatSync(at, { throwIfNoEntry: false });
    if (stats && (depth === names.length || !stats.isDirectory())) fs.rmSync(at, { recursive: true });
  }
  fs.mkdirSync(dirname(w.at(path)), { recursive: true });
  return w.at(path);
}
