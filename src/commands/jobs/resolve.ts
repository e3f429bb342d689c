import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { JOB_ARGS } from '../../cli/job-args.js';
import { printWarning } from '../../cli/output.js';
import { findByPrefix, shortId } from '../../owner/jobs/ids.js';
import { toRow } from '../../owner/jobs/jobs.js';
import { resolveJob, VERDICTS } from '../../owner/jobs/settle.js';

export default class JobsResolve extends BridgeCommand {
  static override summary = 'Settle a job whose outcome is unknown, so that it blocks nothing.';
  static override description = 'Look at its logs and its diff first. A job is settled once.';
  static override examples = ['bridge jobs resolve 4f2a', 'bridge jobs resolve 4f2a --as completed'];
  static override args = JOB_ARGS;
  static override flags = {
    as: Flags.option({
      options: VERDICTS,
      default: 'failed' as const,
      summary: 'What you found. Only after not-run can the same request_id start a new job.',
    })(),
  };

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(JobsResolve);
    const job = findByPrefix(bridge, args.id);
    const { job: resolved, warning } = await resolveJob(bridge, job, flags.as);
    this.show(`${shortId(job.id)} is ${resolved.state}. ${resolved.outcome?.cause ?? ''}`.trim());
    if (warning) printWarning(warning);
    return toRow(bridge, resolved);
  }
}
