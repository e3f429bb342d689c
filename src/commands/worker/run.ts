import { resolve } from 'node:path';
import { Args, Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { formatFields } from '../../cli/format.js';
import { printNotice } from '../../cli/output.js';
import { followBatch } from '../../cli/worker-progress.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { submitJob } from '../../core/jobs/submit.js';
import { shortId } from '../../owner/jobs/ids.js';
import { batchIntake } from '../../toolsets/worker/batch/submit.js';
import { summaryView } from '../../toolsets/worker/tools/views.js';

export default class WorkerRun extends BridgeCommand {
  static override summary = 'Run a batch on your local model, and follow it to its end.';
  static override description =
    'Each line of a .jsonl or .csv file is a record; so is any other file, and each file below a folder. Ctrl-C stops only the watching. Exits 1 unless the batch completes.';
  static override examples = [
    'bridge worker run asset_classification ./assets',
    'bridge worker run disassembly_triage functions.jsonl -i "The program is a video player." --detach',
    'bridge worker run qwen_tool_test ./samples',
  ];
  static override args = {
    task: requiredArg('The task type. `bridge doctor` lists them.'),
    inputs: Args.string({
      required: true,
      multiple: true,
      ignoreStdin: true,
      description: 'Files and folders in worker.readable_roots.',
    }),
  };
  static override flags = {
    instructions: Flags.string({
      char: 'i',
      helpValue: 'TEXT',
      default: 'Answer for each record.',
      summary: 'What to decide.',
    }),
    profile: Flags.string({ helpValue: 'NAME', summary: "A preset, in place of the task type's own." }),
    schema: Flags.string({ helpValue: 'NAME', summary: "A schema, in place of the task type's own." }),
    'max-steps': Flags.integer({
      min: 1,
      max: 12,
      default: 8,
      helpValue: 'N',
      summary: 'Model turns for each group of records.',
    }),
    detach: Flags.boolean({ summary: "Print the batch's id, and do not wait." }),
  };

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(WorkerRun);
    const { job } = await submitJob(bridge, batchIntake, {
      caller: 'owner',
      requestId: null,
      instructions: flags.instructions,
      maxSteps: flags['max-steps'],
      task: { type: args.task, profile: flags.profile ?? null, schemaName: flags.schema ?? null },
      inputs: args.inputs.map((path) => resolve(path)),
    });
    if (flags.detach) {
      this.show(job.id);
      return summaryView(bridge, job);
    }
    printNotice(
      `Started. It goes on without this terminal; \`${ownerCommand(bridge.home, 'jobs', 'cancel', shortId(job.id))}\` stops it.`,
    );
    const summary = summaryView(bridge, await followBatch(bridge, job));
    const { job_id, status, error, total, processed, failed_items, needs_review, conflicts, categories } = summary;
    const counts = { total, processed, failed_items, needs_review, conflicts, categories };
    const next = ownerCommand(bridge.home, 'worker', needs_review > 0 ? 'review' : 'results', shortId(job.id));
    this.show(formatFields({ job_id, status, error, ...counts, next }));
    if (status !== 'completed') process.exitCode = 1;
    return summary;
  }
}
