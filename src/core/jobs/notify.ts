// The owner's `notify` command. Only the process that changed a job's state starts it, so it runs once per change.
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { attemptTraced } from '../base/attempt.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { expandTilde } from '../base/home.js';
import { digString } from '../base/text/json.js';
import { redactSecrets } from '../base/text/redact.js';
import { basicEnvironment } from '../os/environment.js';
import { startLimited } from '../os/start.js';
import { draftIdOf } from './draft-rows.js';
import { fateOf } from './fate.js';
import type { Job, JobState } from './job.js';

/** Facts only: a prompt, a command or an agent's words could end up on a lock screen or a push service. */
export type Notice =
  | { event: 'job_ended'; state: JobState; reason: string }
  | { event: 'approval_needed'; approval: 'start' | 'command'; expires_at: number };

/** What a notifier needs to reach the owner's desktop. */
const DESKTOP_VARIABLES = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'WSL_INTEROP'];

/** Never waits and never throws. */
export function notifyOwner(runtime: Runtime, job: Job, notice: Notice): void {
  // Deferred until the caller's transaction has committed, so that the command can read the new state.
  queueMicrotask(() => attemptTraced(() => startCommand(runtime, formatNotice(runtime, job, notice))));
}

function startCommand({ home, settings }: Runtime, input: string): void {
  const { command, timeout_seconds: seconds } = settings().notify;
  const [program, ...args] = command;
  if (program === undefined) return;
  const launch = { file: expandTilde(program), args, env: basicEnvironment(DESKTOP_VARIABLES), cwd: home.root };
  const log = openSync(join(home.state, 'notify.log'), 'w', 0o600);
  try {
    startLimited(launch, { seconds, input, output: log });
  } finally {
    closeSync(log);
  }
}

function formatNotice(runtime: Runtime, job: Job, notice: Notice): string {
  const { id, workspace } = job;
  const agent = (draftIdOf(job) && digString(job.spec, 'agent')) || job.agent;
  const fate = fateOf(runtime, job);
  const what = notice.event === 'job_ended' ? `has ended: ${notice.state}` : 'needs your approval';
  const message = `The ${agent} job ${id} ${what}.${fate?.waits ? ' Its draft waits for your review.' : ''}`;
  const facts = { ...notice, job_id: id, agent, workspace, draft: fate?.state, message };
  return `${JSON.stringify(facts, (_key, value) => (typeof value === 'string' ? redactSecrets(value) : value))}\n`;
}
