import { BridgeCommand } from '../../cli/command.js';
import { JOB_ARGS } from '../../cli/job-args.js';
import { isLive } from '../../core/jobs/job.js';
import { findByPrefix, shortId } from '../../owner/jobs/ids.js';
import { standingOf, toRow } from '../../owner/jobs/jobs.js';
import { stopJob } from '../../owner/jobs/settle.js';

export default class JobsCancel extends BridgeCommand {
  static override summary = 'Stop a job, or withdraw one that waits for approval.';
  static override description = 'What it has changed so far stays, until `bridge jobs undo`.';
  static override examples = ['bridge jobs cancel 4f2a'];
  static override args = JOB_ARGS;

  async run(): Promise<object> {
    const { bridge, args } = await this.open(JobsCancel);
    const job = findByPrefix(bridge, args.id);
    const stopped = await stopJob(bridge, job);
    const id = shortId(job.id);
    const row = toRow(bridge, stopped);
    const state = row.withdrawn ? standingOf(row) : row.state;
    if (!isLive(job)) this.show(`${id} had ended already: it is ${state}.`);
    else this.show(isLive(stopped) ? `${id} was told to stop, and has not yet.` : `${id} is ${state}.`);
    return row;
  }
}
