import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { JOB_ARGS } from '../../cli/job-args.js';
import { printNotice, printText } from '../../cli/output.js';
import { formatStep, readLog } from '../../core/agents/steps.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { readJob } from '../../core/jobs/queries.js';
import { findByPrefix } from '../../owner/jobs/ids.js';
import { PRUNED } from '../../owner/jobs/jobs.js';
import { readTranscript } from '../../owner/jobs/transcript.js';

export default class JobsLogs extends BridgeCommand {
  static override summary = 'Read what a job did: its messages, commands and edits.';
  static override examples = ['bridge jobs logs 4f2a', 'bridge jobs logs 4f2a --follow', 'bridge jobs logs 4f2a --raw'];
  static override args = JOB_ARGS;
  static override flags = {
    follow: Flags.boolean({ char: 'f', summary: 'Go on until the job ends. With --json, print one line a step.' }),
    raw: Flags.boolean({ exclusive: ['json'], summary: "Print the agent's own events, with nothing left out." }),
  };

  async run(): Promise<object | undefined> {
    const { bridge, args, flags } = await this.open(JobsLogs);
    const job = findByPrefix(bridge, args.id);
    const { follow, raw, json } = flags;
    const steps = [];
    if (raw) for await (const line of readLog(bridge, job, { follow })) printText(line);
    else {
      for await (const step of readTranscript(bridge, job, { follow })) {
        if (json && !follow) steps.push(step);
        else printText(json ? JSON.stringify(step) : formatStep(step));
      }
    }
    const { id, state, outcome } = readJob(bridge, job.id);
    if (json && !follow) return { id, state, pruned: outcome?.pruned ?? false, steps };
    printNotice(outcome?.pruned ? PRUNED : oneLine(`The job is ${state}. ${outcome?.cause ?? ''}`.trim()));
    return undefined;
  }
}
