import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { JOB_ARGS } from '../../cli/job-args.js';
import { discardJob } from '../../owner/jobs/draft-close.js';
import { reviewOf } from '../../owner/jobs/draft-review.js';
import { findByPrefix } from '../../owner/jobs/ids.js';

export default class JobsDiscard extends BridgeCommand {
  static override summary = 'Throw a draft away, with all its follow-ups, and free its disk.';
  static override description = 'It cannot be applied afterwards. Its diff can still be read, until it is pruned.';
  static override examples = ['bridge jobs discard 4f2a', 'bridge jobs discard 4f2a --reason "Keep the old API."'];
  static override args = JOB_ARGS;
  static override flags = {
    reason: Flags.string({ helpValue: 'TEXT', summary: 'Why. The client that asked for the draft sees this.' }),
  };

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(JobsDiscard);
    const job = findByPrefix(bridge, args.id);
    const { state } = await discardJob(bridge, job, { reason: flags.reason });
    this.show(state === 'partly_applied' ? 'Discarded the rest. What you applied stays.' : 'Discarded.');
    return { id: job.id, draft: reviewOf(bridge, job) };
  }
}
