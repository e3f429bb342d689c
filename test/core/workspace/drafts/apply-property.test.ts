// Whole trees, in which the owner and the job edit, add, delete and chmod the same files. Git says what each should become.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyUndo } from '../../../../src/core/workspace/changes/undo.js';
import { listApplies } from '../../../../src/core/workspace/drafts/applied.js';
import { scratch } from '../../../support/scratch.js';
import { repository, startDraft } from './support.js';

const PATHS = ['a', 'b c', '-d', 'ไทย', 'src/e', 'src/f', 'src/deep/g', 'src/deep/h'];

// Few kinds of line, so that a diff has several ways to match them. Some look like a conflict, or are not UTF-8.
const line = fc.constantFrom(
  '{\n',
  '}\n',
  '\n',
  'a\n',
  'b\n',
  'c\n',
  '=======\n',
  '\xe9\n',
  '\xef\xbb\xbfd\n',
  'no end',
);
const splice = fc.tuple(fc.nat(16), fc.nat(2), fc.array(line, { maxLength: 2 }));
const edit = fc.record({
  splices: fc.array(splice, { maxLength: 2 }),
  deletes: fc.integer({ min: 0, max: 9 }).map((number) => number === 5),
  executable: fc.boolean(),
});
const file = fc.record({
  base: fc.option(fc.array(line, { minLength: 10, maxLength: 16 }), { freq: 8 }),
  mine: edit,
  theirs: edit,
});
const tree = fc.array(file, { minLength: PATHS.length, maxLength: PATHS.length });

/** A version is its text and whether it is executable, or null for no file. */
function edited(base, { splices, deletes, executable }) {
  if (deletes || (!base && splices.length === 0)) return null;
  const lines = splices.reduce((rest, [at, count, added]) => rest.toSpliced(at, count, ...added), base ?? []);
  return { text: lines.join(''), executable: Boolean(base) && executable };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function put(root, path, version) {
  const at = `${root}/${path}`;
  if (!version) return fs.rmSync(at, { force: true });
  fs.writeFileSync(at, version.text, 'latin1');
  fs.chmodSync(at, version.executable ? 0o755 : 0o644);
}

function look(root, path) {
  const at = `${root}/${path}`;
  return fs.existsSync(at)
    ? { text: fs.readFileSync(at, 'latin1'), executable: Boolean(fs.statSync(at).mode & 0o100) }
    : null;
}

function merged({ base, mine, theirs }, cwd) {
  if (same(base, theirs) || same(mine, theirs)) return mine;
  if (same(base, mine)) return theirs;
  if (!base || !mine || !theirs) return 'conflict';
  for (const [name, version] of Object.entries({ base, mine, theirs })) put(cwd, name, version);
  const { status, stdout } = spawnSync('git', ['merge-file', '-p', 'mine', 'base', 'theirs'], {
    cwd,
    encoding: 'latin1',
  });
  return status === 0 ? { text: stdout, executable: mine.executable || theirs.executable } : 'conflict';
}

it('applies in parts what git merge-file gives, once, and undo restores each step', { timeout: 240_000 }, async () => {
  const counts = { conflicts: 0, merges: 0, deletions: 0 };
  const oracle = scratch();
  const property = fc.asyncProperty(tree, fc.nat(PATHS.length), async (entries, cut) => {
    const files = entries.map(({ base, mine, theirs }, index) => {
      const sides = {
        base: base && { text: base.join(''), executable: false },
        ...{ mine: edited(base, mine), theirs: edited(base, theirs) },
      };
      return { path: PATHS[index], ...sides, result: merged(sides, oracle) };
    });
    const root = repository({ 'src/deep/kept': '' });
    for (const { path, base } of files) put(root, path, base);
    const { home, owner, job, record, plan, apply } = await startDraft(root);
    for (const { path, mine, theirs } of files) {
      put(root, path, mine);
      put(job.root, path, theirs);
    }
    await record();
    const now = () => files.map(({ path }) => look(root, path));
    const clashing = files.filter(({ result }) => result === 'conflict').map(({ path }) => path);
    expect((await plan()).conflicts.map(({ path }) => path).sort()).toEqual(clashing.sort());
    if (clashing.length > 0) await expect(apply()).rejects.toMatchObject({ code: 'conflict' });
    expect(now()).toEqual(files.map(({ mine }) => mine));

    const clean = files.filter(({ result, mine }) => result !== 'conflict' && !same(result, mine));
    const earlier = [];
    // The second part holds the first again.
    for (const part of [clean.slice(0, cut), clean].filter(({ length }) => length > 0)) {
      const before = owner.tree();
      const { steps } = await apply({ paths: part.map(({ path }) => path) });
      if (steps.length > 0) earlier.push(before);
      expect(now()).toEqual(files.map((each) => (part.includes(each) ? each.result : each.mine)));
    }
    expect(listApplies(home, 'draft')).toHaveLength(earlier.length);
    for (const id of listApplies(home, 'draft').reverse()) {
      await applyUndo(home, id, 'undo');
      expect(owner.tree()).toEqual(earlier.pop());
    }
    counts.conflicts += clashing.length;
    counts.deletions += clean.filter(({ result }) => !result).length;
    counts.merges += clean.filter(({ result, theirs }) => result?.text !== theirs?.text).length;
  });
  await fc.assert(property, { seed: 21, numRuns: 12, endOnFailure: true });
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
});
