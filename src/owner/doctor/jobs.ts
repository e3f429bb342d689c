import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Check } from '../../core/base/check.js';
import { now } from '../../core/base/clock.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { pendingApproval } from '../../core/jobs/approvals.js';
import { crashedJobIds, crashLogOf } from '../../core/jobs/crash-log.js';
import { waitingDrafts } from '../../core/jobs/fate.js';
import { deadlineOf, type Job } from '../../core/jobs/job.js';
import { liveJobs, newestJobs } from '../../core/jobs/queries.js';
import { sweep } from '../../core/jobs/supervisors.js';
import { isAlive } from '../../core/os/identity.js';

/** Time enough for a supervisor to stop a job at its deadline. */
const OVERDUE_SECONDS = 120;

export async function jobChecks(bridge: Bridge): Promise<Check[]> {
  const command = (...words: string[]): string => ownerCommand(bridge.home, ...words);
  const live = liveJobs(bridge);
  const lost = live.filter((job) => job.state !== 'awaiting_approval' && !isAlive(job.supervisor));
  const overdue = live.filter((job) => !lost.includes(job) && now() > deadlineOf(job) + OVERDUE_SECONDS);
  const unknown = newestJobs(bridge, { state: 'unknown' }).reverse();
  const waiting = live.filter(({ id, state }) => state === 'awaiting_approval' && pendingApproval(bridge, id));
  const drafts = waitingDrafts(bridge).map(({ draft, latest }) => ({ id: latest ?? draft }));
  const crashed = crashedJobIds(bridge.home).map((id) => ({ id }));
  const warn = (
    jobs: Pick<Job, 'id'>[],
    problem: string,
    advice: (id: string) => Pick<Check, 'fix' | 'repair'>,
  ): Check[] =>
    jobs.slice(0, 1).map(({ id }) => ({
      name: 'Jobs',
      status: 'WARN',
      detail: `${problem}: ${id}${jobs.length > 1 ? ` and ${jobs.length - 1} more` : ''}.`,
      ...advice(id),
    }));
  const findings = [
    ...warn(lost, 'No supervisor', () => ({
      fix: command('doctor', '--fix'),
      repair: { summary: 'Start a supervisor for each job that lost its own.', apply: () => sweep(bridge) },
    })),
    ...warn(crashed, 'A supervisor crashed', (id) => ({
      fix: `Its stack is in ${crashLogOf(bridge.home, id)}. Read it, report the fault, then delete the file.`,
    })),
    ...warn(overdue, 'Still running past its limit', (id) => ({ fix: command('jobs', 'cancel', id) })),
    ...warn(unknown, 'Outcome unknown', (id) => ({ fix: command('jobs', 'resolve', id) })),
    ...warn(waiting, 'Waiting for your approval', () => ({ fix: command('approvals') })),
    ...warn(drafts, 'A draft waits for your review', () => ({ fix: command('approvals') })),
  ];
  return findings.length > 0 ? findings : [{ name: 'Jobs', status: 'PASS', detail: `${live.length} under way` }];
}
