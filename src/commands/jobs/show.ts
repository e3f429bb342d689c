import { BridgeCommand } from '../../cli/command.js';
import { JOB_ARGS } from '../../cli/job-args.js';
import { formatJob } from '../../cli/job-text.js';
import { findByPrefix } from '../../owner/jobs/ids.js';
import { describeJob } from '../../owner/jobs/jobs.js';

export default class JobsShow extends BridgeCommand {
  static override summary = 'Show a job: who asked, its prompt, its answer and the files that it changed.';
  static override examples = ['bridge jobs show 4f2a', 'bridge jobs show codex_4f2a91c0 --json'];
  static override args = JOB_ARGS;

  async run(): Promise<object> {
    const { bridge, args } = await this.open(JobsShow);
    const job = findByPrefix(bridge, args.id);
    const details = await describeJob(bridge, job);
    this.show(formatJob(bridge.home, details));
    return details;
  }
}
