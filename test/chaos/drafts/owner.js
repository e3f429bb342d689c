// What the owner does with one draft. A command that a fault stops is run again, and the rules judge every run.
import { read } from '../client.js';
import { jobsCommand } from '../command.js';
import { persist } from '../patience.js';
import { FILES, SLOTS } from './folder.js';
import { isConflict, isCutShort, Rules } from './rules.js';

export class Owner {
  /** The draft's newest job. */
  id;

  constructor(world, draft) {
    Object.assign(this, { world, draft, random: draft.random, rules: new Rules(world.report, draft.name) });
  }

  /** Edits a file that the job edits too, and now and then the very line. */
  edit({ edits }) {
    const { file, slot } = this.random.pick(edits);
    return this.draft.folder.edit({ file, slot: this.random.chance(0.04) ? slot : this.random.between(0, SLOTS - 1) });
  }

  async apply(review, paths = []) {
    const result = await this.#insist(['apply', this.id, ...paths, '--yes'], (run) =>
      this.rules.apply(run, review, paths),
    );
    if (!result.refused) this.#count(paths.length > 0 ? 'partApplies' : 'wholeApplies');
    if (!isConflict(result)) return;
    this.#count('applyConflicts');
    // An edit of the owner's has kept a killed apply from being finished, so the way out is back.
    if (await this.#isUnfinished()) await this.undo();
  }

  async applyPart(review) {
    const files = review.paths.filter((path) => FILES.includes(path));
    if (files.length > 0) await this.apply(review, [this.random.pick(files)]);
  }

  /** An apply that is killed, and not run again. */
  async abandonApply(review) {
    const result = await this.#run(['apply', this.id, '--yes'], (run) => this.rules.apply(run, review, []), true);
    if (!result.refused) this.#count('wholeApplies');
  }

  async undo() {
    if (this.random.chance(0.2)) await this.#editAny();
    const undo = (...flags) => this.#insist(['undo', this.id, ...flags, '--yes'], (run) => this.rules.undo(run, flags));
    let result = await undo();
    if (isConflict(result)) {
      this.#count('undoConflicts');
      result = await undo('--skip-conflicts');
    }
    if (result.applied) this.#count('undos');
  }

  /** Closes the draft, unless it is closed already. */
  async discard() {
    const { closed } = this.world.db
      .prepare('SELECT closed FROM drafts WHERE id = (SELECT session_id FROM jobs WHERE id = ?)')
      .get(this.id);
    if (closed) return;
    const result = await this.#insist(['discard', this.id], (run) => this.rules.discard(run));
    if (!result.refused) this.#count('discards');
  }

  async #insist(args, judge) {
    let doomed = this.random.chance(0.2);
    const attempt = async () => {
      const result = await this.#run(args, judge, doomed);
      doomed = false;
      if (result.refused === 'killed' && this.random.chance(0.5)) await this.#editAny();
      return result;
    };
    const result = await persist(attempt, (last) => !isCutShort(last));
    if (isCutShort(result))
      this.world.report.violation(this.draft.name, 'has a command that never works', { args, result });
    return result;
  }

  async #run(args, judge, doomed) {
    const { world, random } = this;
    const { folder } = this.draft;
    const [verb] = args;
    const run = await folder.command(async () => {
      const announce = (child) => world.events.emit('command', { verb, child, folder, random, doomed });
      const result = await jobsCommand(world, args, announce);
      if (verb === 'apply' && result.applied) world.events.emit('applied', folder);
      return result;
    });
    judge({ ...run, args });
    if (isCutShort(run.result)) this.#count('cutShortBy', run.result.refused);
    if (isCutShort(run.result) && (await this.#isUnfinished())) this.#count('stoppedPartWay');
    return run.result;
  }

  async #isUnfinished() {
    const { draft } = await read(this.world, this.draft.turns[0].random, 'job_get', { job_id: this.id });
    return draft?.state === 'apply_unfinished';
  }

  #editAny() {
    return this.edit(this.random.pick(this.draft.turns));
  }

  #count(...name) {
    this.world.report.count('owner', ...name);
  }
}
