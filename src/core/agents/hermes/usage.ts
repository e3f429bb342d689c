import type { Runtime } from '../../base/bridge/runtime.js';
import { newestJobs } from '../../jobs/queries.js';
import type { HermesJob } from './job.js';

export type Tokens = { input_tokens: number; output_tokens: number; total_tokens: number };

export type UsageSummary = {
  totals: Tokens & { runs_with_usage: number };
  by_model: Record<string, Tokens & { runs: number }>;
};

/** The newest runs of which Hermes has reported anything. */
export function reportedRuns(runtime: Runtime, limit: number): HermesJob[] {
  return newestJobs(runtime, { agent: 'hermes', client: runtime.client ?? undefined, reports: 'status' }, limit);
}

/** A run that reported no usage still counts, with zeros. */
export function summariseUsage(runs: HermesJob[]): UsageSummary {
  const byModel = new Map<string, HermesJob[]>();
  for (const run of runs) {
    const model = run.report.model ?? run.spec.model ?? 'unknown';
    byModel.set(model, [...(byModel.get(model) ?? []), run]);
  }
  return {
    totals: { runs_with_usage: runs.length, ...sumTokens(runs) },
    by_model: Object.fromEntries([...byModel].map(([model, own]) => [model, { runs: own.length, ...sumTokens(own) }])),
  };
}

function sumTokens(runs: HermesJob[]): Tokens {
  const sum = (key: keyof Tokens): number => runs.reduce((total, { report }) => total + (report.usage?.[key] ?? 0), 0);
  return { input_tokens: sum('input_tokens'), output_tokens: sum('output_tokens'), total_tokens: sum('total_tokens') };
}
