// The detached process that owns one job: `supervisor.cjs HOME JOB_ID`.

import { setAgentFacts } from './core/base/bridge/agent-facts.js';
import { Runtime } from './core/base/bridge/runtime.js';
import { toBridgeError } from './core/base/errors.js';
import { locateHome } from './core/base/home.js';
import { printStack, removeUnusedCrashLog } from './core/jobs/crash-log.js';
import { supervise } from './core/jobs/supervision.js';
import { claimJob, SETTINGS_VARIABLE, type SupervisorSettings } from './core/jobs/supervisors.js';
import { restoreFullPath } from './core/os/search-path.js';
import { guardPrograms } from './core/os/trust.js';
import { AGENTS, loadDriver } from './toolsets/agents.js';

restoreFullPath();
setAgentFacts(AGENTS);
const [home, jobId = ''] = process.argv.slice(2);
const { writable = [], ...settings }: SupervisorSettings = JSON.parse(process.env[SETTINGS_VARIABLE] ?? '');
const runtime = new Runtime(locateHome(home), () => settings);
guardPrograms(runtime.home, () => writable);

async function main(): Promise<void> {
  const job = claimJob(runtime, jobId);
  if (job) await supervise(runtime, job, await loadDriver(job));
  removeUnusedCrashLog(runtime.home, jobId);
}

/** The job stays as it is, for the next supervisor. */
function crash(cause: unknown): never {
  printStack(cause);
  const { code, message, traceId } = toBridgeError(cause);
  const details = { code, message, trace_id: traceId };
  runtime.audit.record({ component: 'supervisor', action: 'crash', subject: jobId, outcome: 'error', details });
  process.exit(1);
}

process.on('uncaughtException', crash);
main().then(() => process.exit(), crash);
