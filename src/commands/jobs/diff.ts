import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { formatCautions } from '../../cli/draft-text.js';
import { formatTable } from '../../cli/format.js';
import { JOB_AND_PATH_ARGS } from '../../cli/job-args.js';
import { formatPaths } from '../../cli/job-text.js';
import { printNotice, printText, printWarning } from '../../cli/output.js';
import { formatPatch } from '../../cli/patch-text.js';
import { changeWarnings } from '../../core/jobs/job-changes.js';
import { toText } from '../../core/workspace/changes/names.js';
import { listChanges } from '../../core/workspace/changes/report.js';
import { DiffRecord, pathsOf } from '../../core/workspace/diff/files.js';
import { requireRecord } from '../../owner/jobs/changes.js';
import { reviewOf } from '../../owner/jobs/draft-review.js';
import { findByPrefix } from '../../owner/jobs/ids.js';
import { warningsOf } from '../../owner/jobs/jobs.js';
import { chooseFiles, patchOf, patchToRead } from '../../owner/jobs/patch.js';
import { formatDiffTotals, formatTotals, listUncoveredPaths, toDiffLine } from '../../owner/jobs/wording.js';

export default class JobsDiff extends BridgeCommand {
  static override summary = 'Show what a job changed in its workspace or its draft, as a patch.';
  static override usage = 'jobs diff ID [PATH...] [--stat | --raw]';
  static override examples = [
    'bridge jobs diff 4f2a --stat',
    'bridge jobs diff 4f2a src/app.js docs',
    'bridge jobs diff 4f2a --raw > job.patch',
  ];
  static override strict = false;
  static override args = JOB_AND_PATH_ARGS;
  static override flags = {
    stat: Flags.boolean({ exclusive: ['json', 'raw'], summary: 'List the files with their counts of lines.' }),
    raw: Flags.boolean({
      exclusive: ['json'],
      summary: 'Into a file or pipe, leave control characters such as CR as they are, for `git apply`.',
    }),
  };

  async run(): Promise<object | undefined> {
    const { bridge, args, argv, flags } = await this.open(JobsDiff);
    const job = findByPrefix(bridge, args.id);
    const paths = argv.slice(1).map(String);
    const changes = requireRecord(bridge, job);
    const draft = reviewOf(bridge, job);
    const warnings = draft ? warningsOf(bridge, job) : changeWarnings(bridge, job);
    // What programs read has a rename as a deletion and an addition.
    const raw = flags.raw && !process.stdout.isTTY;
    const renames = !raw && !flags.json;
    const files = chooseFiles(new DiffRecord(bridge.home, job.id).files({ renames }), job, paths);
    if (flags.json) {
      const list = listChanges(bridge.home, job.id);
      const chosen = new Set(files.flatMap(pathsOf).map(toText));
      const patch =
        paths.length > 0 ? String(patchToRead(bridge, job, { paths, renames })) : await patchOf(bridge, job);
      return { id: job.id, ...list, files: list.files.filter(({ path }) => chosen.has(path)), warnings, draft, patch };
    }
    const offered = files.filter((file) => !(draft && file.protected));
    if (!flags.stat) {
      const patch = patchToRead(bridge, job, { paths, renames });
      process.stdout.write(raw ? patch : formatPatch(patch));
    } else if (offered.length > 0) {
      printText(formatTable(offered.map(toDiffLine).map(({ what, path, remark }) => [what, path, remark])));
    }
    if (draft) {
      const totals = offered.length > 0 ? formatDiffTotals(offered) : 'Nothing to apply';
      printNotice([`${totals}. ${draft.message}`, ...formatCautions(bridge, job)].join('\n\n'));
      return undefined;
    }
    const totals = formatTotals(changes, files.length > 0 ? formatDiffTotals(files) : undefined);
    printNotice(formatPaths(`${totals}.`, listUncoveredPaths(changes)));
    for (const { message } of warnings) printWarning(message);
    return undefined;
  }
}
