import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { agentFlag, checkAgentFlag } from '../../cli/job-args.js';
import { formatJobList } from '../../cli/job-text.js';
import { JOB_STATES, listJobs } from '../../owner/jobs/jobs.js';

export default class JobsList extends BridgeCommand {
  static override summary = 'List the newest jobs of every agent.';
  static override examples = ['bridge jobs list', 'bridge jobs list --agent codex --state failed --limit 100'];
  static override flags = {
    limit: Flags.integer({
      char: 'n',
      default: 20,
      min: 1,
      max: 10_000,
      helpValue: 'N',
      summary: 'Most jobs to show.',
    }),
    agent: agentFlag,
    state: Flags.option({ options: JOB_STATES, summary: 'Only the jobs in this state.' })(),
  };

  async run(): Promise<object> {
    const { bridge, flags } = await this.open(JobsList);
    const { limit, agent, state } = flags;
    checkAgentFlag(bridge, agent);
    const jobs = listJobs(bridge, { limit, agent, state });
    this.show(formatJobList(jobs));
    return { jobs };
  }
}
