import * as z from 'zod';
import type { HermesAddress, HermesJob } from '../../core/agents/hermes/job.js';
import { endingOf, noteStatus } from '../../core/agents/hermes/status.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { hermesFiles } from '../../core/base/config/hermes-files.js';
import type { Home } from '../../core/base/home.js';
import { digNumber, digString, isObject, type JsonObject, parseJson } from '../../core/base/text/json.js';
import { sha256 } from '../../core/base/text/sha256.js';
import type { Ending } from '../../core/jobs/job.js';
import { blankJob, type Converted, type LegacyJob, optionalText } from './legacy-job.js';
import { readRows } from './source.js';

const runRow = z.object({
  request_id: z.string(),
  fingerprint: z.string(),
  created: z.number(),
  run_id: z.string().nullable(),
  session_id: z.string().nullable(),
  result: z.string().nullable(),
  requested_model: optionalText,
  requested_provider: optionalText,
  requested_model_options: optionalText,
  reported_model: optionalText,
});

type RunRow = z.output<typeof runRow>;

const NOT_SEEN_TO_END: Ending = {
  state: 'unknown',
  actor: 'migration',
  reason: 'no_terminal_record',
  cause: 'hermes-mcp-bridge never saw this run end. Hermes is asked again at each status call.',
};

const NOT_ACKNOWLEDGED: Ending = {
  state: 'unknown',
  actor: 'migration',
  reason: 'never_acknowledged',
  cause: 'hermes-mcp-bridge never learnt whether Hermes accepted this task.',
};

export function* hermesRuns(legacy: Home): Generator<LegacyJob> {
  for (const row of readRows(legacy, { file: 'runs.sqlite3', name: 'runs', row: runRow })) {
    const cached = parseJson(row.result ?? '');
    const status = isObject(cached) ? cached : {};
    const ending = row.run_id === null ? NOT_ACKNOWLEDGED : (endingOf(status) ?? NOT_SEEN_TO_END);
    const id = idOf(row);
    yield { id, settled: ending.state !== 'unknown', convert: (bridge) => convert(bridge, id, row, status, ending) };
  }
}

/** Derives the same job id at every import, so that a second import recognises the run. */
function idOf({ request_id, created }: RunRow): string {
  return `hermes_${sha256(`${request_id} ${created}`).slice(0, 32)}`;
}

function convert(bridge: Bridge, id: string, row: RunRow, status: JsonObject, ending: Ending): Converted {
  const { home, config } = bridge;
  const address: HermesAddress = { apiUrl: config.api_url ?? null, files: hermesFiles(home, config) };
  const options = z.record(z.string(), z.string()).safeParse(parseJson(row.requested_model_options ?? ''));
  const choice = { model: row.requested_model, provider: row.requested_provider, modelOptions: options.data ?? null };
  const finished = digNumber(status, 'updated_at') ?? row.created;
  const job: HermesJob = {
    ...blankJob(id, 'hermes', row.created, { ...ending, from: 'running' }),
    requestId: row.request_id,
    fingerprint: row.fingerprint,
    sessionId: row.session_id,
    nativeId: row.run_id,
    spec: { address, continues: null, expectsHistory: false, ...choice },
    // The old bridge set no limit, so a run that is still going gets its time from now.
    maxRuntimeSeconds: Math.ceil(Math.max(0, now() - row.created)) + config.hermes.max_runtime_seconds,
    started: row.created,
    finished,
  };
  noteStatus(job, status);
  job.report.model = row.reported_model ?? job.report.model;
  const lastEvent = { event: `run.${status.status}`, output: status.output, error: status.error, timestamp: finished };
  const log = ending.state === 'unknown' ? '' : `${JSON.stringify(lastEvent)}\n`;
  return { job, texts: { answer: digString(status, 'output'), log } };
}
