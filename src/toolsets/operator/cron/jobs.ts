// A profile's scheduled jobs, as `cron/jobs.json` holds them.
import { join } from 'node:path';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { digString, isObject, type JsonObject, parseJson } from '../../../core/base/text/json.js';
import { withFileLock } from '../../../core/os/flock.js';
import { type Fields, number, numberOrNull } from '../../declare/results.js';
import { replaceFile } from '../backups.js';
import { fingerprint } from '../change.js';
import { heartbeatOf } from '../hermes-daemon/status.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';

export type CronJob = JsonObject & { id: string };

type JobPage = { count: number; jobs: JsonObject[]; truncated: boolean };

export const cronStatusFields = {
  jobs_count: number,
  enabled_count: number,
  disabled_count: number,
  jobs_with_errors: number,
  jobs_with_delivery_errors: number,
  ticker_heartbeat_mtime: numberOrNull,
};

const MAX_LISTED = 40;

export function listJobs(operator: Operator, profile: Profile, includeDisabled: boolean, offset: number): JobPage {
  const jobs = readJobs(profile).filter((job) => includeDisabled || isEnabled(job));
  const page = jobs.slice(offset, offset + MAX_LISTED).map((job) => viewOf(operator, job));
  return { count: jobs.length, jobs: page, truncated: offset + page.length < jobs.length };
}

export function cronStatus(profile: Profile): Fields<typeof cronStatusFields> {
  const jobs = readJobs(profile);
  const enabled_count = jobs.filter(isEnabled).length;
  return {
    jobs_count: jobs.length,
    enabled_count,
    disabled_count: jobs.length - enabled_count,
    jobs_with_errors: jobs.filter(({ last_error }) => last_error).length,
    jobs_with_delivery_errors: jobs.filter(({ last_delivery_error }) => last_delivery_error).length,
    ticker_heartbeat_mtime: heartbeatOf(profile),
  };
}

export function readJobs(profile: Profile): CronJob[] {
  return readCronFile(profile).jobs;
}

/** Rewrites the jobs under Hermes's lock, and returns the backup. */
export function updateJobs(
  operator: Operator,
  profile: Profile,
  update: (jobs: CronJob[]) => CronJob[],
): Promise<string | null> {
  return withFileLock(join(profile.folder, 'cron/.jobs.lock'), () => {
    const cronFile = readCronFile(profile);
    const updated = { ...cronFile, jobs: update(cronFile.jobs), updated_at: new Date().toISOString() };
    return replaceFile(operator.bridge.home, join(profile.folder, 'cron/jobs.json'), JSON.stringify(updated, null, 2));
  });
}

/** By its id, or else by its name in any case. */
export function findJob(jobs: CronJob[], reference: string): CronJob {
  const named = jobs.filter((job) => digString(job, 'name')?.toLowerCase() === reference.toLowerCase());
  const job = jobs.find(({ id }) => id === reference) ?? (named.length === 1 ? named[0] : undefined);
  if (job) return job;
  const action = 'Pass a job_id from hermes_cron_list, with include_disabled.';
  if (named.length > 1) throw new BridgeError('conflict', `${named.length} jobs have that name.`, action);
  throw new BridgeError('not_found', 'The profile has no such job.', action);
}

export function isEnabled(job: CronJob): boolean {
  return job.enabled !== false;
}

/** A job as clients see it, without its prompt, which may be private. */
export function viewOf(operator: Operator, job: CronJob): JsonObject {
  const fields = ['name', 'state', 'next_run_at', 'last_run_at', 'last_status', 'last_error', 'last_delivery_error'];
  const shown = [...fields, 'deliver', 'workdir'].map((name) => {
    const value = digString(job, name);
    return [name, value === undefined ? null : clip(operator.scrub(value), 200)];
  });
  return {
    job_id: job.id,
    schedule: job.schedule_display ?? digString(job, 'schedule', 'display') ?? null,
    enabled: isEnabled(job),
    skills: job.skills ?? [],
    ...Object.fromEntries(shown),
    ...fingerprint('prompt', digString(job, 'prompt') ?? ''),
  };
}

function readCronFile({ name, folder }: Profile): { jobs: CronJob[] } {
  const parsed = parseJson(readSettingsFile(join(folder, 'cron/jobs.json')) ?? '[]');
  const cronFile = isObject(parsed) ? { jobs: [], ...parsed } : { jobs: parsed };
  const { jobs } = cronFile;
  if (Array.isArray(jobs) && jobs.every((job) => digString(job, 'id'))) return { ...cronFile, jobs };
  const message = `cron/jobs.json of the profile ${name} is not a JSON list of jobs, and is left as it is.`;
  throw new BridgeError(
    'config_invalid',
    message,
    "The owner must correct it, or restore it from state/operator-backups in the bridge's home.",
  );
}
