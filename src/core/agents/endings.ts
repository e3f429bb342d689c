// Verdicts that are worded alike for every agent.
import { lastWords } from '../jobs/cause.js';
import type { Ending } from '../jobs/job.js';

/** How the agent said that its turn ended, if it did. */
export type TurnReport = { turn?: 'completed' | 'failed'; lastError?: string; stderrTail?: string };

/** `exitCode` is negative after a signal, and null if the supervisor that started the agent was lost. */
export function judgeTurn(title: string, report: TurnReport, exitCode: number | null): Ending {
  const observed = { actor: exitCode === null ? 'worker_recovery' : 'worker', reason: 'process_exit_observed' };
  if (report.turn === 'completed' && !exitCode) return { state: 'completed', ...observed };
  if (exitCode === null && !report.turn) return leftNoRecord(title);
  const cause = report.lastError
    ? `${title} failed: ${report.lastError}`
    : `${title} ${describeExit(exitCode)}. ${lastWords(report.stderrTail)}`.trim();
  return { state: 'failed', ...observed, cause };
}

export function leftNoRecord(title: string): Ending {
  const cause = `${title} ended while it had no supervisor, and left no record of how.`;
  return { state: 'unknown', actor: 'worker_recovery', reason: 'worker_ended_without_terminal_record', cause };
}

function describeExit(exitCode: number | null): string {
  if (exitCode === null) return 'failed';
  return exitCode < 0 ? `was killed by signal ${-exitCode}` : `exited with code ${exitCode}`;
}
