// Sends the owner's notices. Only the process that changed a job's state does so, so each change gives one.
// That process may exit at once, so each notice is handed to a detached one.
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { attemptTraced } from '../base/attempt.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { expandTilde, type Home } from '../base/home.js';
import { INSTALL_ROOT } from '../base/installation.js';
import { basicEnvironment } from '../os/environment.js';
import { type Launch, startLimited } from '../os/start.js';
import type { Job } from './job.js';
import { describeEvent, type JobEvent, type Push } from './notice.js';

/** What a notifier needs to reach the owner's desktop. */
const DESKTOP_VARIABLES = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'WSL_INTEROP'];

/** The poster keeps the time limit itself. It gets this much more, to start and to record a failure. */
const POSTER_GRACE_SECONDS = 30;

/** Never waits and never throws. */
export function notifyOwner(runtime: Runtime, job: Job, event: JobEvent): void {
  // Deferred until the caller's transaction has committed, so that the command can read the new state.
  queueMicrotask(() => attemptTraced(() => send(runtime, job, event)));
}

/** Undefined if the owner has set no command. */
export function commandLaunch(home: Home, [program, ...args]: string[]): Launch | undefined {
  if (program === undefined) return undefined;
  return { file: expandTilde(program), args, env: basicEnvironment(DESKTOP_VARIABLES), cwd: home.root };
}

function send(runtime: Runtime, job: Job, event: JobEvent): void {
  const { home } = runtime;
  const { command, command_events, posts, url_events, timeout_seconds: seconds } = runtime.settings().notify;
  const launch = commandLaunch(home, command);
  if (!launch && !posts) return;
  const { line, push, attention } = describeEvent(runtime, job, event);
  const wanted = (events: typeof url_events): boolean => attention || events !== 'attention';
  if (posts && wanted(url_events)) attemptTraced(() => startPoster(home, push, seconds));
  if (launch && wanted(command_events)) startCommand(home, launch, line, seconds);
}

function startCommand(home: Home, launch: Launch, input: string, seconds: number): void {
  const log = openSync(join(home.state, 'notify.log'), 'w', 0o600);
  try {
    startLimited(launch, { seconds, input, output: log });
  } finally {
    closeSync(log);
  }
}

/** The poster reads the address from the config, so it is in no process's arguments or environment. */
function startPoster(home: Home, push: Push, seconds: number): void {
  const args = [join(INSTALL_ROOT, 'dist/poster.js'), home.root];
  const launch = { file: process.execPath, args, env: basicEnvironment(['NODE_EXTRA_CA_CERTS']), cwd: '/' };
  startLimited(launch, { seconds: seconds + POSTER_GRACE_SECONDS, input: JSON.stringify(push), output: 'ignore' });
}
