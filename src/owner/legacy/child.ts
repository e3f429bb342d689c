// What the old bridge's jobs of child processes share: their processes, outcomes and logs.
import { basename, join } from 'node:path';
import * as z from 'zod';
import { now } from '../../core/base/clock.js';
import { isObject, parseJson } from '../../core/base/text/json.js';
import type { ChildAgent, ChildJob } from '../../core/jobs/child/agent.js';
import type { JobState, Outcome } from '../../core/jobs/job.js';
import { inspectProcess, secondsSinceStart } from '../../core/os/identity.js';
import { optionalNumber, optionalText } from './legacy-job.js';
import { type FileText, readLegacyFile } from './source.js';

export const childRow = z.object({
  created: z.number(),
  started: z.number().nullable(),
  finished: z.number().nullable(),
  workspace: z.string(),
  prompt: z.string(),
  status: z.string(),
  pid: z.number().nullable(),
  exit_code: z.number().nullable(),
  log_path: z.string(),
  child_pid: optionalNumber,
  worker_start_ticks: optionalNumber,
  child_start_ticks: optionalNumber,
  last_known_state: optionalText,
  last_transition_at: optionalNumber,
  transition_actor: optionalText,
  transition_reason: optionalText,
  result_reason: optionalText,
});

export type ChildRow = z.output<typeof childRow>;

const FINAL = ['completed', 'failed', 'cancelled', 'timed_out', 'denied', 'expired'] as const;
const EARLIER_STATES = new Map<string | null, JobState>([
  ['pending_local_approval', 'awaiting_approval'],
  ['pending', 'queued'],
  ['queued', 'queued'],
  ['running', 'running'],
]);

/** The old bridge stores a job shortly before its pid, so a job this new may still be starting. */
const STARTING_SECONDS = 60;

export function outcomeOf(row: ChildRow): Outcome {
  const unfinished = EARLIER_STATES.get(row.status);
  if (unfinished) {
    const cause = 'Its processes were gone at the import, and hermes-mcp-bridge had recorded no outcome.';
    return { state: 'unknown', from: unfinished, actor: 'migration', reason: 'no_terminal_record', cause };
  }
  const neverStarted = row.status === 'denied' || row.status === 'expired';
  return {
    state: FINAL.find((state) => state === row.status) ?? 'unknown',
    from: EARLIER_STATES.get(row.last_known_state) ?? (neverStarted ? 'awaiting_approval' : 'running'),
    actor: row.transition_actor ?? 'unknown',
    reason: row.transition_reason ?? 'unknown',
    cause: row.result_reason ?? undefined,
    exitCode: row.exit_code,
  };
}

export function finishedAt(row: ChildRow): number {
  return row.finished ?? row.last_transition_at ?? row.started ?? row.created;
}

/** Evidence that an unfinished job is still alive, such as its process. Undefined if there is none. */
export function signOfLife(row: ChildRow): string | undefined {
  const began = row.started ?? row.created;
  if (isSameProcess(row.pid, row.worker_start_ticks, began)) return `process ${row.pid}`;
  if (isSameProcess(row.child_pid, row.child_start_ticks, began)) return `process ${row.child_pid}`;
  const starting = EARLIER_STATES.has(row.status) && row.pid === null && now() - began < STARTING_SECONDS;
  return starting ? 'about to start' : undefined;
}

/** The oldest rows have no start ticks. Then a process that started far from the job's time has only reused the pid. */
function isSameProcess(pid: number | null, startTicks: number | null, began: number): boolean {
  const found = pid === null ? undefined : inspectProcess(pid);
  if (!found || found.zombie) return false;
  if (startTicks !== null) return found.startTicks === startTicks;
  const startedAt = now() - secondsSinceStart(found.id);
  return Math.abs(startedAt - began) < STARTING_SECONDS;
}

/** The old bridge was upgraded by copying its folder, so `storedPath` may point into an older copy. */
export function readLog(folder: string, name: string, storedPath: string): FileText | undefined {
  return readLegacyFile(join(folder, name)) ?? (basename(storedPath) === name ? readLegacyFile(storedPath) : undefined);
}

/** Reads a log as a supervisor would have, which fills in the job's report. Returns the agent's answer. */
export function replayLog<Kind extends ChildJob>(
  job: Kind,
  log: FileText | undefined,
  observe: ChildAgent<Kind>['observe'],
): string | undefined {
  let answer: string | undefined;
  for (const line of log?.text.split('\n') ?? []) {
    const event = line.startsWith('{') ? parseJson(line) : undefined;
    if (isObject(event)) answer = observe(job, event) ?? answer;
  }
  if (log?.truncated) Object.assign(job.report, { outputTruncated: true, answerTruncated: true });
  return answer;
}
