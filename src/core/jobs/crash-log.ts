// A supervisor has no terminal, so its stderr is a private file, which is kept only if it holds a stack. A stack can
// quote anything, so replies and the audit log name the file and never show it.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inspect } from 'node:util';
import { attempt } from '../base/attempt.js';
import type { Home } from '../base/home.js';
import { redactSecrets } from '../base/text/redact.js';

export const CRASH_LOGS = 'crashes';

/** A frame of a JavaScript stack, or the line with which Node aborts. Node's warnings have neither. */
const STACK = /^ +at |^FATAL ERROR/m;

export function crashLogOf(home: Home, jobId: string): string {
  return join(home.state, CRASH_LOGS, `${jobId}.log`);
}

/** For a supervisor, whose stderr is the crash log. */
export function printStack(cause: unknown): void {
  console.error(new Date().toISOString(), redactSecrets(inspect(cause)));
}

/** The sentence that ends a job's cause, or nothing if none of its supervisors left a stack. */
export function crashNote(home: Home, jobId: string): string {
  return hasCrashed(home, jobId) ? ` The owner can read the stack in ${crashLogOf(home, jobId)}.` : '';
}

export function removeUnusedCrashLog(home: Home, jobId: string): void {
  if (!hasCrashed(home, jobId)) rmSync(crashLogOf(home, jobId), { force: true });
}

export function crashedJobIds(home: Home): string[] {
  const folder = join(home.state, CRASH_LOGS);
  const ids = existsSync(folder) ? readdirSync(folder).map((name) => basename(name, '.log')) : [];
  return ids.filter((id) => hasCrashed(home, id));
}

function hasCrashed(home: Home, jobId: string): boolean {
  return STACK.test(attempt(() => readFileSync(crashLogOf(home, jobId), 'utf8')) ?? '');
}
