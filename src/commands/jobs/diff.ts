import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { formatCautions } from '../../cli/draft-text.js';
import { JOB_ARGS } from '../../cli/job-args.js';
import { formatPaths } from '../../cli/job-text.js';
import { printNotice, printWarning } from '../../cli/output.js';
import { formatPatch } from '../../cli/patch-text.js';
import { changeWarnings } from '../../core/jobs/job-changes.js';
import { listChanges } from '../../core/workspace/changes/report.js';
import { requireRecord } from '../../owner/jobs/changes.js';
import { reviewOf } from '../../owner/jobs/draft-review.js';
import { findByPrefix } from '../../owner/jobs/ids.js';
import { warningsOf } from '../../owner/jobs/jobs.js';
import { patchOf } from '../../owner/jobs/patch.js';
import { formatDraftTotals, formatTotals, listUncoveredPaths } from '../../owner/jobs/wording.js';

export default class JobsDiff extends BridgeCommand {
  static override summary = 'Show what a job changed in its workspace or its draft, as a patch.';
  static override examples = ['bridge jobs diff 4f2a', 'bridge jobs diff 4f2a --raw > job.patch'];
  static override args = JOB_ARGS;
  static override flags = {
    raw: Flags.boolean({
      exclusive: ['json'],
      summary: 'Into a file or pipe, leave control characters such as CR as they are, for `git apply`.',
    }),
  };

  async run(): Promise<object | undefined> {
    const { bridge, args, flags } = await this.open(JobsDiff);
    const job = findByPrefix(bridge, args.id);
    const changes = requireRecord(bridge, job);
    const draft = reviewOf(bridge, job);
    const warnings = draft ? warningsOf(bridge, job) : changeWarnings(bridge, job);
    const patch = await patchOf(bridge, job);
    if (flags.json) return { id: job.id, ...listChanges(bridge.home, job.id), warnings, draft, patch };
    process.stdout.write(flags.raw && !process.stdout.isTTY ? patch : formatPatch(patch));
    if (draft) {
      printNotice([`${formatDraftTotals(changes)}. ${draft.message}`, ...formatCautions(bridge, job)].join('\n\n'));
      return undefined;
    }
    printNotice(formatPaths(`${formatTotals(changes)}.`, listUncoveredPaths(changes)));
    for (const { message } of warnings) printWarning(message);
    return undefined;
  }
}
