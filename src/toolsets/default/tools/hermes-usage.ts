import * as z from 'zod';
import { reportedRuns, summariseUsage } from '../../../core/agents/hermes/usage.js';
import { integer } from '../../declare/arguments.js';
import { counts, number, numberOrNull, string, stringOrNull } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';
import { statusWord } from './hermes-view.js';

const input = z.object({ limit: integer([1, 1000], 1000, 'How many of the newest runs, 1 to 1000.') });

export const hermesUsageSummary: Tool = readingTool({
  name: 'hermes_usage_summary',
  description: 'Tokens used by recent Hermes runs of this bridge, in total and by model. No prices.',
  input,
  output: () =>
    z.object({ scope: string, sample_limit: number, totals: counts, by_model: z.record(string, counts), cost: string }),
  handler: ({ limit }, { bridge }) => ({
    scope: 'Runs started through this bridge, as Hermes reported them.',
    sample_limit: limit,
    ...summariseUsage(reportedRuns(bridge, limit)),
    cost: 'Not estimated.',
  }),
});

export const hermesUsageExport: Tool = readingTool({
  name: 'hermes_usage_export',
  description:
    'Token counts of recent Hermes runs, one record a run. It can be long: pass a small limit, or use hermes_usage_summary.',
  input,
  output: () => {
    const run = z.object({
      request_id: stringOrNull,
      run_id: stringOrNull,
      created: number,
      status: string,
      requested_model: stringOrNull,
      requested_provider: stringOrNull,
      reported_model: stringOrNull,
      input_tokens: numberOrNull,
      output_tokens: numberOrNull,
      total_tokens: numberOrNull,
    });
    return z.object({ records: z.array(run), format: string });
  },
  handler: ({ limit }, { bridge }) => ({
    records: reportedRuns(bridge, limit).map((job) => ({
      request_id: job.requestId,
      run_id: job.nativeId,
      created: job.created,
      status: statusWord(job),
      requested_model: job.spec.model,
      requested_provider: job.spec.provider,
      reported_model: job.report.model ?? null,
      input_tokens: job.report.usage?.input_tokens ?? null,
      output_tokens: job.report.usage?.output_tokens ?? null,
      total_tokens: job.report.usage?.total_tokens ?? null,
    })),
    format: 'JSON records, newest first. A count that Hermes did not report is null.',
  }),
});
