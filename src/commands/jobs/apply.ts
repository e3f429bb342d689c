import { Flags } from '@oclif/core';
import { confirm, discardTypedAhead } from '../../cli/ask.js';
import { BridgeCommand } from '../../cli/command.js';
import { formatApplied, formatApplyPlan, formatCautions } from '../../cli/draft-text.js';
import { consentFlags } from '../../cli/flags.js';
import { JOB_AND_PATH_ARGS } from '../../cli/job-args.js';
import { formatPatch } from '../../cli/patch-text.js';
import { refuseConflicts } from '../../core/workspace/drafts/conflicts.js';
import { applyJob, previewApply } from '../../owner/jobs/draft-apply.js';
import { reviewOf } from '../../owner/jobs/draft-review.js';
import { findByPrefix } from '../../owner/jobs/ids.js';
import { warningsOf } from '../../owner/jobs/jobs.js';
import { patchToRead } from '../../owner/jobs/patch.js';

export default class JobsApply extends BridgeCommand {
  static override summary = 'Merge a draft into its workspace. It shows the diff, then asks.';
  static override description =
    'It applies the diff of the job that you name, without later follow-ups. On a conflict with your own edits, nothing is changed.';
  static override usage = 'jobs apply ID [PATH...] [--commit | --branch NAME] [--message TEXT] [--yes | --dry-run]';
  static override examples = [
    'bridge jobs apply 4f2a',
    'bridge jobs apply 4f2a src/app.js docs --commit',
    'bridge jobs apply 4f2a --branch fix-login --yes',
  ];
  static override strict = false;
  static override args = JOB_AND_PATH_ARGS;
  static override flags = {
    commit: Flags.boolean({ exclusive: ['branch'], summary: "Also commit the draft's edits, and none of yours." }),
    branch: Flags.string({ helpValue: 'NAME', summary: 'Commit it on a new branch, and leave your folder alone.' }),
    message: Flags.string({
      char: 'm',
      helpValue: 'TEXT',
      relationships: [{ type: 'some', flags: ['commit', 'branch'] }],
      summary: "The commit's message. Default: the draft's title.",
    }),
    ...consentFlags,
  };

  async run(): Promise<object> {
    const { bridge, args, argv, flags } = await this.open(JobsApply);
    const job = findByPrefix(bridge, args.id);
    const { commit, branch, message } = flags;
    const choice = { paths: argv.slice(1).map(String), commit, branch, message };
    const plan = await previewApply(bridge, job, choice);
    refuseConflicts(plan.conflicts);
    if (!flags.yes && !flags.json) {
      if (process.stdin.isTTY && !flags['dry-run']) await discardTypedAhead();
      process.stdout.write(`${formatPatch(patchToRead(bridge, job))}\n`);
    }
    this.show(`${[formatApplyPlan(plan, choice), ...formatCautions(bridge, job)].join('\n\n')}\n`);
    const facts = (): object => ({ id: job.id, draft: reviewOf(bridge, job), warnings: warningsOf(bridge, job) });
    if (flags['dry-run'] || !(await confirm('Apply it?', flags))) {
      this.show('Nothing was changed.');
      return { ...facts(), applied: false, ...plan, commit: null, branch: branch ?? null };
    }
    const applied = await applyJob(bridge, job, choice);
    this.show(formatApplied(bridge, job, applied));
    const { fate: _fate, ...done } = applied;
    return { ...facts(), applied: true, ...done };
  }
}
