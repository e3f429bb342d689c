import { join } from 'node:path';
import * as z from 'zod';
import { observeCodex } from '../../core/agents/codex/events.js';
import type { CodexJob } from '../../core/agents/codex/job.js';
import { locateCodexHome } from '../../core/agents/codex/owner-settings.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { CODEX_MODES } from '../../core/base/config/sections/codex.js';
import type { Home } from '../../core/base/home.js';
import type { Outcome } from '../../core/jobs/job.js';
import { childRow, finishedAt, outcomeOf, readLog, replayLog, signOfLife } from './child.js';
import { blankJob, type Converted, type LegacyJob, optionalNumber, optionalText } from './legacy-job.js';
import { readRows } from './source.js';

const codexRow = childRow.extend({
  job_id: z.string().regex(/^codex_[0-9a-f]{32}$/),
  mode: z.enum(CODEX_MODES),
  policy_root: optionalText,
  approval_expires: optionalNumber,
  model: optionalText,
  reasoning_effort: optionalText,
});

type CodexRow = z.output<typeof codexRow>;

const DEFAULT_APPROVAL_SECONDS = 3600;

/** The old bridge marks a request as expired only when it next reads the job, so the import has to do it. */
const EXPIRED: Outcome = { state: 'expired', from: 'awaiting_approval', actor: 'watchdog', reason: 'approval_expired' };

export function* codexJobs(legacy: Home): Generator<LegacyJob> {
  for (const row of readRows(legacy, { file: 'codex.sqlite3', name: 'jobs', row: codexRow })) {
    const outcome = row.status === 'pending_local_approval' ? EXPIRED : outcomeOf(row);
    const settled = outcome.state !== 'unknown';
    const alive = settled ? stillWaiting(row) : signOfLife(row);
    yield { id: row.job_id, settled, alive, convert: (bridge) => convert(bridge, legacy, row, outcome) };
  }
}

/** A request that can still be approved counts as alive: if both bridges held it, it could be approved twice. */
function stillWaiting({ status, approval_expires, created }: CodexRow): string | undefined {
  const expires = approval_expires ?? created + DEFAULT_APPROVAL_SECONDS;
  return status === 'pending_local_approval' && expires > now() ? 'waiting for approval' : undefined;
}

function convert({ config: { codex } }: Bridge, legacy: Home, row: CodexRow, outcome: Outcome): Converted {
  const job: CodexJob = {
    ...blankJob(row.job_id, 'codex', row.created, outcome),
    workspace: row.workspace,
    started: row.started,
    finished: finishedAt(row),
    maxRuntimeSeconds: codex.max_runtime_seconds,
    spec: {
      binary: codex.binary,
      codexHome: locateCodexHome(),
      mode: row.mode,
      model: row.model,
      effort: row.reasoning_effort,
      policyRoot: row.policy_root ?? row.workspace,
      askedWorkspace: row.workspace,
      resumesJob: null,
      maxOutputBytes: codex.max_output_bytes,
    },
  };
  const log = readLog(join(legacy.state, 'codex-logs'), `${row.job_id}.jsonl`, row.log_path);
  const answer = replayLog(job, log, observeCodex);
  return { job, texts: { prompt: row.prompt, log: log?.text, answer }, logMissing: !log && row.started !== null };
}
