// Jobs are copied by editing `cron/jobs.json`, since Hermes's CLI and API drop their model, provider and toolsets.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { BridgeError, toBridgeError } from '../../../core/base/errors.js';
import { dig, digString, type JsonObject } from '../../../core/base/text/json.js';
import type { Change } from '../change.js';
import type { Operator, ProfilePair } from '../operator.js';
import type { Profile } from '../profiles.js';
import { skillsOf } from '../skills/find.js';
import { planPause, planRun } from './actions.js';
import { type CronJob, findJob, isEnabled, readJobs, updateJobs, viewOf } from './jobs.js';

export type Copy = ProfilePair & { job_id: string };
export type Move = Copy & { pause_source: boolean; test_run_target: boolean };

const KEPT = [
  'name',
  'prompt',
  'schedule',
  'schedule_display',
  'deliver',
  'origin',
  'skill',
  'skills',
  'model',
  'provider',
  'base_url',
  'script',
  'context_from',
  'enabled_toolsets',
  'workdir',
  'no_agent',
  'attach_to_session',
];

export function planCopy(operator: Operator, args: Copy): Change<JsonObject & { new_target_job_id: string }> {
  const [source, target] = operator.pair(args);
  const job = findJob(readJobs(source), args.job_id);
  const copy = copyOf(job);
  refuseTwin(readJobs(target), copy);
  const warnings = missingIn(operator, target, job);
  return {
    plan: { would_copy: true, target_profile: target.name, job: viewOf(operator, job), warnings },
    async apply() {
      const backup = await updateJobs(operator, target, (jobs) => [...refuseTwin(jobs, copy), copy]);
      const new_job = viewOf(operator, findJob(readJobs(target), copy.id));
      return { new_target_job_id: copy.id, new_job, warnings, backup };
    },
  };
}

/** The source is paused, never deleted. If the test run fails, the copy is paused instead, so only one job runs. */
export function planMove(operator: Operator, args: Move): Change {
  const { job_id, pause_source, test_run_target } = args;
  const [source, target] = operator.pair(args);
  const copying = planCopy(operator, args);
  const { would_copy: _, ...facts } = copying.plan;
  return {
    plan: { would_move: true, ...facts, pause_source, test_run_target },
    async apply() {
      const copied = await copying.apply();
      const id = copied.new_target_job_id;
      const test_run_result = test_run_target ? await attempt(() => planRun(operator, target, id)) : null;
      const result = { ...copied, changed: true, test_run_result, pause_result: null };
      if (test_run_result?.success === false) {
        await attempt(() => planPause(operator, target, id, 'Its trial run failed.'));
        return { ...result, success: false, partial: true };
      }
      if (!pause_source) return { ...result, partial: false };
      const pause_result = await attempt(() => planPause(operator, source, job_id, `Moved to ${target.name}.`));
      return { ...result, pause_result, success: pause_result.success, partial: !pause_result.success };
    },
  };
}

/** Returns a failure instead of throwing, since the client must still learn that the copy was made. */
async function attempt(plan: () => Change): Promise<JsonObject> {
  try {
    return { success: true, ...(await plan().apply()) };
  } catch (cause) {
    return { success: false, error: toBridgeError(cause).message };
  }
}

function copyOf(job: CronJob): CronJob {
  const runAt = digString(job, 'schedule', 'run_at');
  if (runAt && Date.parse(runAt) < Date.now()) {
    throw new BridgeError('conflict', 'The time of this one-time job has passed.', 'Create a new job instead.');
  }
  const next = digString(job, 'next_run_at') ?? '';
  return {
    id: randomBytes(6).toString('hex'),
    ...Object.fromEntries(Object.entries(job).filter(([field]) => KEPT.includes(field))),
    repeat: { times: dig(job, 'repeat', 'times') ?? null, completed: 0 },
    enabled: true,
    state: 'scheduled',
    created_at: new Date().toISOString(),
    last_run_at: null,
    // Hermes's scheduler fills in a missing time on its next tick.
    next_run_at: Date.parse(next) > Date.now() ? next : null,
  };
}

function refuseTwin(jobs: CronJob[], { name, schedule }: CronJob): CronJob[] {
  if (!jobs.some((job) => isEnabled(job) && job.name === name && isDeepStrictEqual(job.schedule, schedule)))
    return jobs;
  const message = 'The target profile has an enabled job of the same name and schedule.';
  throw new BridgeError('conflict', message, 'Pause that job first, if you want a second one.');
}

/** Skills, scripts and other jobs belong to a profile, and do not come along. */
function missingIn(operator: Operator, target: Profile, { skills, script, context_from }: CronJob): string[] {
  const present = skillsOf(operator, target).map(({ name }) => name);
  const lacksScript = typeof script === 'string' && !existsSync(resolve(target.folder, 'scripts', script));
  return [
    ...[skills ?? []]
      .flat()
      .flatMap((name) => (present.includes(String(name)) ? [] : `The target lacks the skill ${name}.`)),
    ...(lacksScript ? [`The target lacks the script ${script}.`] : []),
    ...(context_from ? ['The job takes context from jobs of the source profile.'] : []),
  ];
}
