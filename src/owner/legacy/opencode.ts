import { join } from 'node:path';
import * as z from 'zod';
import { observeOpenCode } from '../../core/agents/opencode/events.js';
import { OPENCODE_SLOT, type OpenCodeJob, PERMISSION_REASON } from '../../core/agents/opencode/job.js';
import type { Home } from '../../core/base/home.js';
import type { Outcome } from '../../core/jobs/job.js';
import { childRow, finishedAt, outcomeOf, readLog, replayLog, signOfLife } from './child.js';
import { blankJob, type Converted, type LegacyJob } from './legacy-job.js';
import { readRows } from './source.js';

const openCodeRow = childRow.extend({
  job_id: z.string().regex(/^oct_[0-9a-f]{24}$/),
  request_id: z.string().nullable(),
  fingerprint: z.string(),
  session_id: z.string(),
  model: z.string(),
  err_path: z.string(),
  binary: z.string(),
  max_output_bytes: z.int(),
  max_runtime_seconds: z.int(),
});

type OpenCodeRow = z.output<typeof openCodeRow>;

export function* openCodeJobs(legacy: Home): Generator<LegacyJob> {
  for (const row of readRows(legacy, { file: 'opencode-tasks.sqlite3', name: 'jobs', row: openCodeRow })) {
    const asked = row.status === 'permission_required';
    const outcome = outcomeOf(asked ? { ...row, status: 'failed', transition_reason: PERMISSION_REASON } : row);
    const settled = outcome.state !== 'unknown';
    const alive = settled ? undefined : signOfLife(row);
    yield { id: row.job_id, settled, alive, convert: () => convert(legacy, row, outcome) };
  }
}

function convert(legacy: Home, row: OpenCodeRow, outcome: Outcome): Converted {
  const job: OpenCodeJob = {
    ...blankJob(row.job_id, 'opencode', row.created, outcome),
    requestId: row.request_id,
    fingerprint: row.fingerprint,
    workspace: row.workspace,
    slot: OPENCODE_SLOT,
    sessionId: row.session_id,
    started: row.started,
    finished: finishedAt(row),
    maxRuntimeSeconds: row.max_runtime_seconds,
    spec: {
      binary: row.binary,
      // The old bridge ran version 2 only, and left its sessions in the owner's own database.
      major: 2,
      database: null,
      model: row.model,
      resumesJob: null,
      nativeSession: row.session_id,
      ignoreProjectConfig: false,
      maxOutputBytes: row.max_output_bytes,
    },
  };
  const folder = join(legacy.state, 'opencode-task-logs');
  const log = readLog(folder, `${row.job_id}.jsonl`, row.log_path);
  const stderr = readLog(folder, `${row.job_id}.stderr`, row.err_path)?.text;
  const answer = replayLog(job, log, observeOpenCode);
  return {
    job,
    texts: { prompt: row.prompt, log: log?.text, stderr, answer },
    logMissing: !log && row.started !== null,
  };
}
