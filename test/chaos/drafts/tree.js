// A tree is a Map from each file's path to its content.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function readTree(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return new Map(files.map((path) => [path, readFileSync(join(folder, path), 'latin1')]));
}

export function writeTree(folder, tree) {
  for (const [path, text] of tree) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, 'latin1');
  }
}

export function changedPaths(one, other) {
  return [...new Set([...one.keys(), ...other.keys()])].filter((path) => one.get(path) !== other.get(path));
}

/** For a violation's evidence. Null stands for a file that is not there. */
export function describeChanges(expected, found, paths = changedPaths(expected, found)) {
  return paths.map((path) => ({ path, expected: expected.get(path) ?? null, found: found.get(path) ?? null }));
}

/** The owner's lines that `before` has and `after` lacks, as `PATH: owner-N`. No two edits write the same. */
export function lostEdits(before, after) {
  const editsIn = (tree) =>
    [...tree].flatMap(([path, text]) => (text.match(/owner-\d+/g) ?? []).map((edit) => `${path}: ${edit}`));
  const kept = new Set(editsIn(after));
  return editsIn(before).filter((edit) => !kept.has(edit));
}
