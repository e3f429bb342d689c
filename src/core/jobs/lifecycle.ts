// Every change of state is one conditional update, so any number of processes can race, and one wins.

import type Sqlite from 'better-sqlite3';
import type { Actor } from '../base/audit/actor.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { markClock } from '../os/clock-mark.js';
import type { ProcessId } from '../os/identity.js';
import { auditJob } from './audit.js';
import { ringBell } from './bell.js';
import type { Ending, Job, JobState, StopCause } from './job.js';
import { notifyOwner } from './notify.js';

/** queued → running. It is stored before the agent gets its prompt, so a queued job has provably done nothing. */
export function markRunning(runtime: Runtime, job: Job, child: ProcessId | null = null): boolean {
  const sql =
    "UPDATE jobs SET state = 'running', started = ?, clock = ?, child = ? WHERE id = ? AND state = 'queued' AND stop IS NULL";
  if (runtime.db.run(sql, now(), markClock(), child, job.id) === 0) return false;
  auditJob(runtime, { ...job, child }, 'start', 'running');
  ringBell(runtime.home);
  return true;
}

type Finish = {
  /** Runs first, in the same transaction. */
  first?: () => void;
  /** When the job ended, if that was before anybody looked. */
  at?: number;
  /** Who cancelled it, for a job that was still waiting for approval. */
  by?: Actor;
};

/** Ends a job if it is still in state `from`, and withdraws what it was asking of the owner. */
export function finishJob(runtime: Runtime, job: Job, from: JobState, ending: Ending, finish: Finish = {}): boolean {
  const finished = runtime.db.transaction(() => {
    finish.first?.();
    const changed = runtime.db.run(
      `UPDATE jobs SET state = ?, finished = ?, outcome = ?, origin = NULL
       WHERE id = ? AND state = ? AND state IN ('awaiting_approval', 'queued', 'running', 'unknown')`,
      ending.state,
      finish.at ?? now(),
      JSON.stringify({ ...ending, from }),
      job.id,
      from,
    );
    if (changed === 0) return false;
    const closed = ending.state === 'expired' ? 'expired' : 'withdrawn';
    runtime.db.run("UPDATE approvals SET state = ? WHERE job_id = ? AND state = 'pending'", closed, job.id);
    return true;
  });
  if (!finished) return false;
  const actor = finish.by ?? actorOf(runtime, job, ending);
  const details = {
    exit_code: ending.exitCode ?? null,
    // Replies say `local_operator` for every cancel, as hermes-mcp-bridge's did. The log must not blame the owner.
    transition_actor: actor?.by === 'client' ? 'client' : ending.actor,
    transition_reason: ending.reason,
    ...actor,
  };
  auditJob(runtime, job, 'finish', ending.state, details);
  ringBell(runtime.home);
  notifyOwner(runtime, job, { event: 'job_ended', state: ending.state, reason: ending.reason });
  return true;
}

/** Who cancelled, denied or resolved the job. Undefined if it ended in any other way. */
function actorOf(runtime: Runtime, job: Job, { state, actor }: Ending): Actor | undefined {
  if (actor !== 'local_operator') return undefined;
  if (state !== 'cancelled') return runtime.owner;
  const stored = runtime.db.get<{ stopped_by: string | null }>('SELECT stopped_by FROM jobs WHERE id = ?', job.id);
  return stored?.stopped_by ? JSON.parse(stored.stopped_by) : undefined;
}

/** unknown → running, for when the agent can be asked again. A new supervisor then settles it. */
export function reopenJob(runtime: Runtime, job: Job): void {
  const sql = `UPDATE jobs SET state = 'running', finished = NULL, outcome = NULL, supervisor = NULL
    WHERE id = ? AND state = 'unknown'`;
  if (runtime.db.run(sql, job.id) === 0) return;
  auditJob(runtime, job, 'reopen', 'running');
}

/** Marks the live jobs in a copy of a home as unknown. Otherwise a server on the copy would run them a second time. */
export function disownLiveJobs(copy: Sqlite.Database): number {
  const sql = "UPDATE jobs SET state = 'unknown' WHERE state IN ('awaiting_approval', 'queued', 'running')";
  return copy.prepare(sql).run().changes;
}

/** Only stores the request. The job's supervisor sees it and stops the agent. */
export function requestStop(runtime: Runtime, job: Job, cause: StopCause, by: Actor): void {
  const sql =
    "UPDATE jobs SET stop = ?, stopped_by = ? WHERE id = ? AND stop IS NULL AND state IN ('queued', 'running')";
  if (runtime.db.run(sql, cause, JSON.stringify(by), job.id) === 0) return;
  auditJob(runtime, job, 'cancel', 'stopping', { cause, ...by });
  ringBell(runtime.home);
}

/** Stores what the supervisor has learnt: the job's report, session and native id. */
export function saveProgress(runtime: Runtime, job: Job): void {
  runtime.db.run(
    `UPDATE jobs SET report = @report, session_id = @sessionId, native_id = @nativeId
     WHERE id = @id AND state IN ('queued', 'running')
       AND (report, session_id, native_id) IS NOT (@report, @sessionId, @nativeId)`,
    { id: job.id, report: JSON.stringify(job.report), sessionId: job.sessionId, nativeId: job.nativeId },
  );
}
