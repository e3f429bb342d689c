import { Flags } from '@oclif/core';
import { confirm } from '../../cli/ask.js';
import { BridgeCommand } from '../../cli/command.js';
import { consentFlags } from '../../cli/flags.js';
import { agentFlag, checkAgentFlag } from '../../cli/job-args.js';
import { MAX_RETENTION_DAYS } from '../../core/base/config/sections/retention.js';
import { formatCount } from '../../core/base/text/units.js';
import { shortId } from '../../owner/jobs/ids.js';
import { type PrunePlan, planPrune, pruneJobs } from '../../owner/jobs/prune.js';

const DEFAULT_DAYS = 30;

export default class JobsPrune extends BridgeCommand {
  static override summary = 'Delete the prompts, output and snapshots of old jobs. It previews, then asks.';
  static override description = 'A pruned job stays in the list, and its request_id still cannot run twice.';
  static override examples = ['bridge jobs prune', 'bridge jobs prune --older-than 7 --yes'];
  static override flags = {
    'older-than': Flags.integer({
      min: 0,
      max: MAX_RETENTION_DAYS,
      helpValue: 'DAYS',
      summary: `Jobs that ended at least this long ago. Default: retention.days, else ${DEFAULT_DAYS}.`,
    }),
    agent: agentFlag,
    ...consentFlags,
  };

  async run(): Promise<object> {
    const { bridge, flags } = await this.open(JobsPrune);
    checkAgentFlag(bridge, flags.agent);
    const days = flags['older-than'] ?? bridge.config.retention.days ?? DEFAULT_DAYS;
    const plan = planPrune(bridge, days, flags.agent);
    this.show(formatPlan(plan, days));
    const agreed = plan.ids.length > 0 && !flags['dry-run'] && (await confirm('Delete these for good?', flags));
    const pruned = agreed ? await pruneJobs(bridge, plan, 'owner') : 0;
    if (plan.ids.length > 0) this.show(agreed ? `Pruned ${formatCount(pruned, 'job')}.` : 'Nothing was deleted.');
    const { ids, ...totals } = plan;
    return { older_than_days: days, jobs: ids.length, ...totals, pruned };
  }
}

function formatPlan({ ids, chars, records, kept, open_drafts }: PrunePlan, days: number): string {
  const age = `ended at least ${formatCount(days, 'day')} ago`;
  const lines = [
    ids.length === 0
      ? `Nothing to prune among the jobs that ${age}.`
      : `${formatCount(ids.length, 'job')} ${age}, with ${formatCount(chars, 'character')} of prompts and output.`,
    records > 0 && `Diff and undo will be lost for ${formatCount(records, 'job')}.`,
    ...kept.map((id) => `${shortId(id)} is kept until its undo is finished.`),
    open_drafts.length > 0 && `Kept until you apply or discard them: ${formatCount(open_drafts.length, 'draft')}.`,
  ];
  return lines.filter(Boolean).join('\n');
}
