// The one inbox for everything that needs the owner. No MCP tool reaches `decideApproval`.

import type { Runtime } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { BridgeError } from '../base/errors.js';
import { type ClockMark, markClock, secondsSetBack } from '../os/clock-mark.js';
import { auditJob } from './audit.js';
import { ringBell } from './bell.js';
import type { Job } from './job.js';
import { notifyOwner } from './notify.js';

export type Decision = 'approved' | 'denied';

/** `start` asks to run the job itself; `command` asks for one command of a job that is running. */
export type Subject = { kind: 'start' } | { kind: 'command'; key: string; command: string | null; description: string };

/** One request to the owner. Its subject never changes, so deciding by id decides on exactly what the owner was shown. */
export type Approval = {
  id: number;
  jobId: string;
  state: 'pending' | Decision | 'expired' | 'withdrawn';
  subject: Subject;
  /** If set, the request can only be denied, and this says why. */
  blocker: string | null;
  /** For a command: `sending`, `delivered`, or why the decision did not reach the agent. */
  delivery: string | null;
  /** `created` and `expires` are corrected on reading if the clock was set back, which would else prolong the request. */
  created: number;
  expires: number;
};

/** An approval sent this close to a command's deadline could arrive late, and approve the agent's next command. */
export const COMMAND_MARGIN_SECONDS = 5;

export function openApproval(
  runtime: Runtime,
  job: Job,
  request: Pick<Approval, 'subject' | 'blocker' | 'expires'>,
): void {
  const { subject, blocker, expires } = request;
  runtime.db.run(
    "INSERT INTO approvals (job_id, state, subject, blocker, created, expires, clock) VALUES (?, 'pending', ?, ?, ?, ?, ?)",
    job.id,
    JSON.stringify(subject),
    blocker,
    now(),
    expires,
    markClock(),
  );
  notifyOwner(runtime, job, { event: 'approval_needed', approval: subject.kind, expires_at: expires });
}

export function latestApproval(runtime: Runtime, jobId: string): Approval | undefined {
  return select(runtime, 'job_id = ? ORDER BY id DESC LIMIT 1', jobId)[0];
}

export function readApproval(runtime: Runtime, id: number): Approval | undefined {
  return select(runtime, 'id = ?', id)[0];
}

/** What the job is asking of the owner right now. */
export function pendingApproval(runtime: Runtime, jobId: string): Approval | undefined {
  return select(runtime, "job_id = ? AND +state = 'pending'", jobId).find(isOpen);
}

export function pendingApprovals(runtime: Runtime): Approval[] {
  return select(runtime, "state = 'pending' ORDER BY id").filter(isOpen);
}

/** Stores the decision, which can be made only once. `alongside` runs in the same transaction, and can refuse by throwing. */
export function decideApproval(
  runtime: Runtime,
  job: Job,
  id: number,
  decision: Decision,
  alongside?: () => void,
): void {
  runtime.db.transaction(() => {
    const approval = readApproval(runtime, id);
    if (!approval || !isOpen(approval)) {
      const message = `${approval ? describeClosing(approval) : 'The request is gone.'} This answer changed nothing.`;
      throw new BridgeError('conflict', message, 'See what is waiting now with `bridge approvals`.');
    }
    runtime.db.run('UPDATE approvals SET state = ? WHERE id = ?', decision, id);
    alongside?.();
  });
  const [action, outcome] = decision === 'approved' ? ['approve', 'accepted'] : ['deny', 'denied'];
  auditJob(runtime, job, action, outcome, { approval_id: id, ...runtime.owner });
  ringBell(runtime.home);
}

export function closeApproval(runtime: Runtime, id: number, state: 'expired' | 'withdrawn'): boolean {
  return runtime.db.run("UPDATE approvals SET state = ? WHERE id = ? AND state = 'pending'", state, id) > 0;
}

export function recordDelivery(runtime: Runtime, id: number, delivery: string): void {
  runtime.db.run('UPDATE approvals SET delivery = ? WHERE id = ?', delivery, id);
  ringBell(runtime.home);
}

/** Blanks the commands that one job, or every job of one agent, has asked to run. */
export function forgetCommands({ db }: Runtime, key: 'id' | 'agent', value: string): void {
  const jobs = `SELECT id FROM jobs WHERE ${key} = ?`;
  db.run(`UPDATE approvals SET subject = json_set(subject, '$.command', NULL) WHERE job_id IN (${jobs})`, value);
}

/** What became of a request that is no longer open. */
export function describeClosing({ state, subject }: Approval): string {
  if (state === 'approved' || state === 'denied') return `The request was ${state}.`;
  if (state !== 'withdrawn') return 'The request has expired.';
  return subject.kind === 'start' ? 'The request was cancelled.' : 'The agent no longer waits for this request.';
}

export function isOpen({ state, expires }: Approval): boolean {
  return state === 'pending' && expires > now();
}

function select(runtime: Runtime, clause: string, ...params: unknown[]): Approval[] {
  const sql = `SELECT id, job_id AS jobId, state, subject, blocker, delivery, created, expires, clock
    FROM approvals WHERE ${clause}`;
  const rows = runtime.db.all<Omit<Approval, 'subject'> & { subject: string; clock: ClockMark | null }>(sql, ...params);
  return rows.map(({ clock, ...row }) => {
    const shift = secondsSetBack(clock);
    return { ...row, subject: JSON.parse(row.subject), created: row.created - shift, expires: row.expires - shift };
  });
}
