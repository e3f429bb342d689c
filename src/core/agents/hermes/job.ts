import { now } from '../../base/clock.js';
import type { HermesFiles } from '../../base/config/hermes-files.js';
import type { ErrorFacts } from '../../base/errors.js';
import type { Job, Warning } from '../../jobs/job.js';

/** Where Hermes is. The key is read from `files` when it is needed, and is never stored. */
export type HermesAddress = { apiUrl: string | null; files: HermesFiles };

export type ModelChoice = {
  model: string | null;
  provider: string | null;
  modelOptions: Record<string, string> | null;
};

export type HermesSpec = ModelChoice & {
  address: HermesAddress;
  /** The session to continue. */
  continues: string | null;
  /** That session has a finished turn, so an empty history means that Hermes has lost it. */
  expectsHistory: boolean;
};

export type HermesReport = {
  version: string;
  /** Missing in a job that an earlier release stored, whose `version` then decides. */
  from021: boolean;
  /** A digest of the API key at the first send. It is set only if this Hermes recognises a run that is sent twice. */
  replayScope: string;
  /** Why Hermes did not take the run. */
  refusal: Pick<ErrorFacts, 'code' | 'message' | 'action'>;
  ackStatus: string;
  ackReplayed: boolean;
  /** The last status that Hermes reported, in its own words. */
  status: string;
  lastEvent: string;
  model: string;
  /** The alias of the default model, if that runs in place of the one asked for. */
  modelUsedInstead: string;
  usage: Record<string, number>;
  hasError: boolean;
  unreachable: boolean;
  streamOpened: boolean;
  warnings: Warning[];
};

/** Its `nativeId` is Hermes's run id. */
export type HermesJob = Job<HermesSpec, HermesReport>;

export const HERMES_ID = /^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$/;
export const MODEL_NAME = /^[A-Za-z0-9][A-Za-z0-9._:/@+-]{0,255}$/;

/** Hermes forgets an idempotency key after 24 hours. */
const REPLAY_WINDOW_SECONDS = 23 * 3600;

/** Whether the run may be sent again: Hermes could recognise repeats at the first send, and still remembers it. */
export function mayReplay(job: HermesJob): boolean {
  return job.report.replayScope !== undefined && now() - job.created < REPLAY_WINDOW_SECONDS;
}

const WARNINGS = {
  model_override_ignored:
    'This Hermes version ignores the model, provider or options asked for. Its default model runs.',
  turn_limit_reached: 'Hermes stopped at its turn limit, so the work may be unfinished.',
  command_denied: 'A command was denied and did not run, so the work may be unfinished.',
  command_expired: 'Nobody approved a command in time. It did not run, so the work may be unfinished.',
  command_blocked: 'Hermes blocked a command, which did not run, so the work may be unfinished.',
};

export function warn({ report }: HermesJob, code: keyof typeof WARNINGS): void {
  report.warnings ??= [];
  if (!report.warnings.some((known) => known.code === code)) report.warnings.push({ code, message: WARNINGS[code] });
}
