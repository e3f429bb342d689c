// Hermes's CLI exits 0 when it fails, so each change is confirmed by reading `cron/jobs.json` afterwards.
import { HermesError } from '../../../core/agents/hermes/client.js';
import { BridgeError } from '../../../core/base/errors.js';
import { clip, countChars } from '../../../core/base/text/code-points.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { type Change, fingerprint } from '../change.js';
import { run, TIMED_OUT } from '../commands/run.js';
import { hermesCommand } from '../hermes-cli.js';
import { ownApi } from '../hermes-daemon/status.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import { type CronJob, findJob, isEnabled, readJobs, updateJobs, viewOf } from './jobs.js';

export type NewJob = {
  name: string;
  schedule: string;
  prompt: string;
  deliver: string;
  skills: string[];
  repeat: number;
};

const LIMITS = { name: 200, schedule: 200, deliver: 200, prompt: 5000 };
const RUN_SECONDS = 120;
const EDIT_SECONDS = 60;
const QUIET = { returncode: 0, stdout: '', stderr: '' };

export function planCreate(operator: Operator, profile: Profile, wanted: NewJob): Change {
  checkNewJob(wanted);
  const { name, schedule, prompt, deliver, skills, repeat } = wanted;
  const known = readJobs(profile);
  if (known.some((job) => isEnabled(job) && job.name === name)) {
    throw new BridgeError(
      'conflict',
      'An enabled job has that name already.',
      'Choose another name, or pause that job.',
    );
  }
  const body = { name, schedule, prompt, deliver, skills, ...(repeat > 0 && { repeat }) };
  const options = [
    `--name=${name}`,
    `--deliver=${deliver}`,
    `--repeat=${repeat}`,
    ...skills.map((one) => `--skill=${one}`),
  ];
  return {
    plan: { would_create: true, name, schedule, deliver, skills, repeat, ...fingerprint('prompt', prompt) },
    async apply() {
      const said = await askHermes(
        operator,
        profile,
        ['/api/jobs', body],
        ['create', ...options, '--', schedule, prompt],
      );
      const job = readJobs(profile).find((one) => one.name === name && !known.some(({ id }) => id === one.id));
      if (!job) throw notDone('create', said, 'Check the schedule, such as "every 2h" or "0 9 * * *", and the prompt.');
      return { job_id: job.id, job: viewOf(operator, job) };
    },
  };
}

export function planRun(operator: Operator, profile: Profile, reference: string): Change {
  const job = findJob(readJobs(profile), reference);
  if (!isEnabled(job)) throw new BridgeError('conflict', 'The job is paused.', 'Call hermes_cron_resume first.');
  return {
    plan: { would_run: true, job: viewOf(operator, job) },
    async apply() {
      // Ending a slow job halfway would be worse than letting it finish.
      const outcome = await run(operator, hermesCommand(operator, profile, 'cron', 'run', job.id), RUN_SECONDS, true);
      const after = readJobs(profile).find(({ id }) => id === job.id);
      const still_running = outcome.returncode === TIMED_OUT;
      if (after && after.last_run_at === job.last_run_at && !still_running) {
        throw notDone('run', outcome.stdout + outcome.stderr, 'Look at it with hermes_cron_list.');
      }
      // Hermes removes a job after its last run, and then reports even a successful run as failed.
      const success = outcome.success && (after?.last_status ?? 'ok') === 'ok';
      return { ...outcome, success, changed: true, still_running, job: after ? viewOf(operator, after) : null };
    },
  };
}

/** Edits `cron/jobs.json` directly, since neither Hermes's CLI nor its API takes a reason for pausing. */
export function planPause(operator: Operator, profile: Profile, reference: string, reason: string): Change {
  const job = findJob(readJobs(profile), reference);
  return {
    plan: { would_pause: true, job: viewOf(operator, job) },
    async apply() {
      const paused = { enabled: false, state: 'paused', paused_at: new Date().toISOString() };
      const backup = await updateJobs(operator, profile, (jobs) => {
        const current = findJob(jobs, job.id);
        return jobs.with(jobs.indexOf(current), { ...current, ...paused, paused_reason: clip(reason, 500) || null });
      });
      return { ...QUIET, backup, job: viewOf(operator, findJob(readJobs(profile), job.id)) };
    },
  };
}

export function planResume(operator: Operator, profile: Profile, reference: string): Change {
  const job = findJob(readJobs(profile), reference);
  return {
    plan: { would_resume: true, job: viewOf(operator, job) },
    async apply() {
      const route = `/api/jobs/${encodeURIComponent(job.id)}/resume`;
      const said = await askHermes(operator, profile, [route, {}], ['resume', job.id]);
      const after: CronJob = findJob(readJobs(profile), job.id);
      if (!isEnabled(after))
        throw notDone('resume', said, 'A one-time job whose time has passed must be created anew.');
      return { ...QUIET, job: viewOf(operator, after) };
    },
  };
}

/** Returns Hermes's reply. Prefers the API, which is quicker and keeps prompts out of argv but needs the daemon. */
async function askHermes(
  operator: Operator,
  profile: Profile,
  [route, body]: [string, JsonObject],
  words: string[],
): Promise<string> {
  const api = await ownApi(profile);
  if (!api) {
    const { stdout, stderr } = await run(operator, hermesCommand(operator, profile, 'cron', ...words), EDIT_SECONDS);
    return stdout + stderr;
  }
  try {
    await api.call('POST', route, { body: JSON.stringify(body), timeoutMs: EDIT_SECONDS * 1000 });
    return '';
  } catch (error) {
    if (error instanceof HermesError) return error.message;
    throw error;
  }
}

function checkNewJob(job: NewJob): void {
  for (const [field, limit] of Object.entries(LIMITS) as [keyof typeof LIMITS, number][]) {
    const text = job[field];
    if (text !== '' && countChars(text) <= limit && !text.includes('\0')) continue;
    throw new BridgeError('limit_exceeded', `${field} must have 1 to ${limit} characters, and no NUL.`, 'Correct it.');
  }
}

function notDone(verb: string, said: string, action: string): BridgeError {
  return new BridgeError('agent_error', `Hermes did not ${verb} the job. ${clip(said.trim(), 300)}`.trim(), action);
}
