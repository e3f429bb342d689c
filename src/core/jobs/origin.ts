// A job that waits for approval has no supervisor yet: the approving command starts one. The job must still run with the
// environment of the server that accepted it (its "origin"), since the approver's has other secrets and another PATH.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Runtime } from '../base/bridge/runtime.js';
import { sha256 } from '../base/text/sha256.js';
import { basicEnvironment, type Environment, inheritedEnvironment } from '../os/environment.js';
import { environmentOf, identify, type ProcessId } from '../os/identity.js';

/** What is stored of that server's environment, until the job ends. */
type Origin = {
  server: ProcessId | null;
  /** The variables that are plainly no secret. */
  plain: Environment;
  /** For each other variable, a short hash of its value. The value itself may be a secret, and is not stored. */
  checks: Record<string, string>;
};

/** Enough hex digits to tell two values apart, and too few to recover a secret from its hash. */
const CHECK_DIGITS = 4;

/** Notifiers need these to reach the desktop, and Codex to reach the keyring. */
const SESSION_VARIABLES = ['DISPLAY', 'WAYLAND_DISPLAY', 'DBUS_SESSION_BUS_ADDRESS'];

/** Every shell sets these anew. */
const SHELL_STATE = ['_', 'SHLVL', 'PWD', 'OLDPWD'];

export function storeOrigin(runtime: Runtime, jobId: string): void {
  const plain = plainEnvironment();
  const others = Object.entries(inheritedEnvironment()).filter(
    ([name]) => !(name in plain) && !SHELL_STATE.includes(name),
  );
  const checks = Object.fromEntries(others.map(([name, value]) => [name, checkOf(jobId, name, value)]));
  write(runtime, jobId, { server: identify(process.pid) ?? null, plain, checks });
}

/** Version 0.1.0 stored no origin. Such a job gets this process's variables, but none that could be a secret. */
export function supplyMissingOrigin(runtime: Runtime, jobId: string): void {
  if (!read(runtime, jobId)) write(runtime, jobId, { server: null, plain: plainEnvironment(), checks: {} });
}

/**
 * The environment that a job was submitted with, or undefined if it needed no approval. Values that were not stored
 * come from the server if it still runs, or else from this process if it has the very same. `missing` names the rest.
 */
export function recallEnvironment(
  runtime: Runtime,
  jobId: string,
): { env: Environment; missing: string[] } | undefined {
  const origin = read(runtime, jobId);
  if (!origin) return undefined;
  const sources = [environmentOf(origin.server), process.env];
  const env = { ...origin.plain };
  const missing: string[] = [];
  for (const [name, check] of Object.entries(origin.checks)) {
    const value = sources.map((source) => source[name]).find((found) => found && checkOf(jobId, name, found) === check);
    if (value === undefined) missing.push(name);
    else env[name] = value;
  }
  return { env, missing: missing.sort() };
}

function plainEnvironment(): Environment {
  const plain = Object.entries(inheritedEnvironment()).filter(([name, value]) => isPlain(name, value));
  return { ...Object.fromEntries(plain), ...basicEnvironment(SESSION_VARIABLES) };
}

/** Whether a value cannot be a secret: an on/off switch, an existing path, or a URL with no user, query or free path. */
function isPlain(name: string, value: string): boolean {
  if (/^(|0|1|true|false)$/i.test(value)) return true;
  if (/_(PROXY|BASE_URL)$/i.test(name)) return /^(\w+:\/\/)?[\w.,:*-]+(\/v\d+)?\/?$/.test(value);
  return isAbsolute(value) && existsSync(value);
}

function checkOf(jobId: string, name: string, value: string): string {
  return sha256(JSON.stringify([jobId, name, value])).slice(0, CHECK_DIGITS);
}

function read({ db }: Runtime, jobId: string): Origin | undefined {
  const stored = db.get<{ origin: string | null }>('SELECT origin FROM jobs WHERE id = ?', jobId)?.origin;
  return stored ? JSON.parse(stored) : undefined;
}

function write({ db }: Runtime, jobId: string, origin: Origin): void {
  db.run('UPDATE jobs SET origin = ? WHERE id = ?', JSON.stringify(origin), jobId);
}
