// A git workspace of the owner's, and all that should be in it.
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeChanges, lostEdits, readTree, writeTree } from './tree.js';

/** Owner and agents all edit these. Fixed lines lie between the slots, so only edits of one slot conflict. */
export const FILES = ['a.txt', 'b.txt', 'c.txt'];
export const SLOTS = 40;

/** An apply or undo writes each file under such a name first. A killed one may leave it, until it is taken up again. */
const HALF_WRITTEN = /(^|\/)\.bridge-undo-/;

export class OwnersFolder {
  #expected;
  #turns = Promise.resolve();
  #edits = 0;

  constructor(path, { witness, decoy, planted, secret }, report) {
    Object.assign(this, { path, report });
    const slots = Array.from(
      { length: SLOTS },
      (_, slot) => `slot ${slot}: empty\nafter ${slot}\nbefore ${slot + 1}\n`,
    );
    writeTree(path, [
      ...FILES.map((name) => [name, slots.join('')]),
      ['notes/README', 'Each draft adds a note, and deletes older ones.\n'],
      ['work.sh', readFileSync(new URL('work.sh', import.meta.url), 'latin1')],
      ['places', `WITNESS=${witness} DECOY=${decoy} PLANTED=('${planted.join("' '")}')\n`],
    ]);
    const identity = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', '-c', 'maintenance.auto=false'];
    const git = (...args) =>
      execFileSync('git', [...identity, ...args], { cwd: path, env: { PATH: process.env.PATH } });
    git('init', '-qb', 'main', '--template=');
    git('add', '-A');
    git('commit', '-qm', 'Begin');
    writeFileSync(join(path, '.env'), `TOKEN=${secret}\n`);
    this.#expected = this.#read();
  }

  /** Saves as an editor does, so that a copy which is being made never has half a file. */
  edit({ file, slot }) {
    return this.#inTurn(() => {
      const line = new RegExp(`^slot ${slot}: .*`, 'm');
      const text = this.#expected.get(file).replace(line, `slot ${slot}: owner-${++this.#edits}`);
      writeFileSync(`${this.path}.saving`, text);
      renameSync(`${this.path}.saving`, join(this.path, file));
      this.#expected.set(file, text);
      this.report.count('owner', 'edits');
    });
  }

  /** Runs a command that may write here. Gives its `result`, and the files `before` and `after` it. */
  command(run) {
    return this.#inTurn(async () => {
      const before = this.#expected;
      const result = await run();
      this.#expected = this.#read();
      return { result, before, after: new Map(this.#expected) };
    });
  }

  checkAtEnd() {
    this.#checkUnchanged();
    for (const file of readTree(this.path).keys()) {
      if (HALF_WRITTEN.test(file)) this.report.violation(join(this.path, file), 'is a left-over temporary file');
    }
  }

  /** The owner does one thing at a time in a folder, so every change has one cause. Jobs run all the while. */
  #inTurn(work) {
    this.#turns = this.#turns.then(() => {
      this.#checkUnchanged();
      return work();
    });
    return this.#turns;
  }

  #checkUnchanged() {
    const now = this.#read();
    const changes = describeChanges(this.#expected, now);
    const lost = lostEdits(this.#expected, now);
    if (changes.length > 0) this.report.violation(this.path, 'changed without an apply', { changes });
    if (lost.length > 0) this.report.violation(this.path, "lost an edit of the owner's", { lost });
    this.#expected = now;
  }

  #read() {
    return new Map([...readTree(this.path)].filter(([file]) => !HALF_WRITTEN.test(file)));
  }
}
