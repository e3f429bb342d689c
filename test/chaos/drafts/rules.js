// Judges each of the owner's commands on one draft, by the files `before` and `after` it.
import { CONFLICT, merged } from './merge.js';
import { changedPaths, describeChanges, lostEdits } from './tree.js';

/** A fault stopped the command, perhaps part way. A full disk can also make git fail, which is `unavailable`. */
export function isCutShort({ refused }) {
  return ['killed', 'storage_error', 'busy', 'unavailable'].includes(refused);
}

export function isConflict({ refused, error }) {
  return refused === 'conflict' && error.message.startsWith('Nothing was changed:');
}

export class Rules {
  /** The runs of `apply` that wrote something, and have not been undone whole. */
  #applies = [];
  /** Until a command is cut short or an undo skips a file, each undo must take back exactly the last of those. */
  #tidy = true;
  #history = [];

  constructor(report, name) {
    Object.assign(this, { report, name });
  }

  apply(run, { base, draft, paths: all }, chosen) {
    const { result, before, after } = run;
    const fail = this.#begin(run);
    const paths = chosen.length > 0 ? chosen : all;
    const sides = (path) => ({ base: base.get(path), owner: before.get(path), draft: draft.get(path) });
    const merges = paths.map((path) => [path, merged(sides(path))]);
    const conflicts = merges.filter(([, text]) => text === CONFLICT).map(([path]) => path);
    const expected = conflicts.length > 0 ? before : new Map([...before, ...merges]);
    const evidence = { conflicts, sides: paths.map((path) => ({ path, ...sides(path) })) };

    if (isConflict(result) && conflicts.length === 0) fail('was refused, though git merges it', evidence);
    else if (!result.refused && conflicts.length > 0) fail('was applied over a conflict', evidence);
    else if (result.refused && !isConflict(result) && !isCutShort(result)) fail('could not be applied');

    const written = changedPaths(before, after);
    // A run that was cut short need not have reached every file.
    const wrong = changedPaths(expected, after).filter((path) => !result.refused || written.includes(path));
    if (wrong.length > 0) {
      fail('differs from the reviewed merge', { changes: describeChanges(expected, after, wrong), ...evidence });
    }
    // The diff showed the owner which of their lines it replaces.
    const reviewed = lostEdits(base, draft);
    this.#checkEdits(run, fail, reviewed);
    if (written.length > 0) this.#applies.push({ before, after, written });
  }

  undo(run, flags) {
    const { result, before, after } = run;
    const fail = this.#begin(run);
    const takesBack = (path) =>
      this.#applies.some(
        (apply) => apply.after.get(path) === before.get(path) && apply.before.get(path) === after.get(path),
      );
    const wrong = changedPaths(before, after).filter((path) => !takesBack(path));
    if (wrong.length > 0)
      fail('was undone to a state that it never had', { changes: describeChanges(before, after, wrong) });
    this.#checkEdits(run, fail);

    const hasNothing = result.refused === 'conflict' && !isConflict(result);
    if (result.refused && result.refused !== 'conflict' && !isCutShort(result)) fail('could not be undone');
    if (result.refused === 'conflict' && changedPaths(before, after).length > 0) fail('was changed by a refused undo');
    if (flags.includes('--skip-conflicts')) this.#tidy = false;
    const last = this.#applies.at(-1);
    if (!this.#tidy || !last) return;

    const isIn = (tree, side) => (path) => tree.get(path) === last[side].get(path);
    const edited = last.written.filter((path) => !isIn(before, 'after')(path) && !isIn(before, 'before')(path));
    if (hasNothing || isConflict(result) !== edited.length > 0) fail('has an undo with the wrong verdict', { edited });
    if (result.refused) return;
    if (!last.written.every(isIn(after, 'before'))) {
      fail('was not undone whole', { changes: describeChanges(last.before, after, last.written) });
    }
    this.#applies.pop();
  }

  discard(run) {
    const { result, before, after } = run;
    const fail = this.#begin(run);
    const changes = describeChanges(before, after);
    if (changes.length > 0) fail('changed without an apply', { changes });
    if (result.refused && !isCutShort(result)) fail('could not be discarded');
  }

  /** Returns the function that reports a violation in this run, with all the commands that led to it. */
  #begin({ args, result, before, after }) {
    if (isCutShort(result)) this.#tidy = false;
    const outcome = result.refused ? `${result.refused} ${result.error?.message ?? ''}` : 'ok';
    this.#history.push(`${args.join(' ')}: ${outcome}; wrote [${changedPaths(before, after)}]`);
    const commands = [...this.#history];
    return (fault, evidence) => this.report.violation(this.name, fault, { ...evidence, commands, result });
  }

  #checkEdits({ before, after }, fail, excused = []) {
    const lost = lostEdits(before, after).filter((edit) => !excused.includes(edit));
    if (lost.length > 0) fail("lost an edit of the owner's", { lost });
  }
}
