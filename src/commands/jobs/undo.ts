import { Flags } from '@oclif/core';
import { confirm } from '../../cli/ask.js';
import { BridgeCommand } from '../../cli/command.js';
import { consentFlags } from '../../cli/flags.js';
import { JOB_AND_PATH_ARGS } from '../../cli/job-args.js';
import { formatUndoPlan } from '../../cli/job-text.js';
import { printWarning } from '../../cli/output.js';
import { isDraftJob } from '../../core/agents/drafts/job.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { changeWarnings } from '../../core/jobs/job-changes.js';
import { verifyNoConflicts } from '../../core/workspace/changes/undo.js';
import { hasWork, previewUndo, undoJob } from '../../owner/jobs/changes.js';
import { wayToReapply } from '../../owner/jobs/draft-undo.js';
import { findByPrefix, shortId } from '../../owner/jobs/ids.js';
import { DRAFT_UNDO, formatNothingToDo, formatRemainder, OWN_EDITS } from '../../owner/jobs/wording.js';

export default class JobsUndo extends BridgeCommand {
  static override summary = 'Put back the files that a job, or the apply of a draft, changed. It previews, then asks.';
  static override description = 'If one of those files has changed since, nothing is changed, unless you leave it out.';
  static override usage = 'jobs undo ID [PATH...] [--redo] [--skip-conflicts] [--yes | --dry-run]';
  static override examples = [
    'bridge jobs undo 4f2a',
    'bridge jobs undo 4f2a src/app.js docs --yes',
    'bridge jobs undo 4f2a --redo',
  ];
  static override strict = false;
  static override args = JOB_AND_PATH_ARGS;
  static override flags = {
    redo: Flags.boolean({ summary: "Undo the undo: bring the job's changes back." }),
    'skip-conflicts': Flags.boolean({ summary: 'Leave the files that have changed since, and put back the rest.' }),
    ...consentFlags,
  };

  async run(): Promise<object> {
    const { bridge, args, argv, flags } = await this.open(JobsUndo);
    const job = findByPrefix(bridge, args.id);
    const direction = flags.redo ? 'redo' : 'undo';
    const choice = { paths: argv.slice(1).map(String), skipConflicts: flags['skip-conflicts'] };
    const plan = previewUndo(bridge, job, direction, choice);
    verifyNoConflicts(plan);
    const preview = { id: job.id, direction, applied: false, ...plan };
    if (hasWork(plan) || plan.kept.length > 0) this.show(formatUndoPlan(plan));
    if (!hasWork(plan)) {
      this.show(formatNothingToDo(plan, direction));
      return preview;
    }
    if (!flags.redo) this.show(isDraftJob(job) ? DRAFT_UNDO : OWN_EDITS);
    if (plan.partial) this.show(`This ${direction} is partial.`);
    for (const { message } of isDraftJob(job) ? [] : changeWarnings(bridge, job)) printWarning(message);
    if (flags['dry-run'] || !(await confirm('Go ahead?', flags))) {
      this.show('Nothing was changed.');
      return preview;
    }
    const applied = await undoJob(bridge, job, direction, choice);
    // Paths that the undo left out may be in conflict, and would stop the redo too.
    const skip = applied.left + applied.skipped > 0 ? ['--skip-conflicts'] : [];
    const redo = ownerCommand(bridge.home, 'jobs', 'undo', shortId(job.id), '--redo', ...skip);
    const wayBack = isDraftJob(job) ? wayToReapply(bridge, job) : `To bring the changes back: ${redo}`;
    const [whole, partly] = flags.redo
      ? ["The job's changes are back.", 'Partly redone.']
      : ['Undone.', 'Partly undone.'];
    const outcome = applied.partial ? `${partly} ${formatRemainder(applied)}` : whole;
    this.show(flags.redo ? outcome : `${outcome} ${wayBack}`);
    return { ...preview, ...applied, applied: true };
  }
}
