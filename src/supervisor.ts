// The detached process that owns one job: `supervisor.cjs HOME JOB_ID`.

import { Runtime } from './core/base/bridge/runtime.js';
import { toBridgeError } from './core/base/errors.js';
import { locateHome } from './core/base/home.js';
import { supervise } from './core/jobs/supervision.js';
import { claimJob, SETTINGS_VARIABLE, type SupervisorSettings } from './core/jobs/supervisors.js';
import { restoreFullPath } from './core/os/search-path.js';
import { guardPrograms } from './core/os/trust.js';
import { loadDriver } from './toolsets/agents.js';

restoreFullPath();
const [home, jobId = ''] = process.argv.slice(2);
const { writable = [], ...settings }: SupervisorSettings = JSON.parse(process.env[SETTINGS_VARIABLE] ?? '');
const runtime = new Runtime(locateHome(home), () => settings);
guardPrograms(runtime.home, () => writable);

async function main(): Promise<void> {
  const job = claimJob(runtime, jobId);
  if (job) await supervise(runtime, job, await loadDriver(job));
}

/** Nobody reads this process's stderr. The job stays as it is, for the next supervisor. */
function recordCrash(cause: unknown): void {
  const { code, message, traceId } = toBridgeError(cause);
  const details = { code, message, trace_id: traceId };
  process.exitCode = 1;
  runtime.audit.record({ component: 'supervisor', action: 'crash', subject: jobId, outcome: 'error', details });
}

main()
  .catch(recordCrash)
  .finally(() => process.exit());
