// Learns what works by starting the real sandbox: versions and settings alone do not tell.
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { steadyMs } from '../../base/clock.js';
import type { Home } from '../../base/home.js';
import { realPath } from '../../base/paths.js';
import { oneLine } from '../../base/text/terminal.js';
import { findProgram } from '../find.js';
import { type RunResult, runProgram } from '../run.js';
import { DEFAULT_CAPS, scopeCommand, scopeVariables } from './caps.js';
import { type Program, sandboxLaunch } from './launch.js';
import { installCommand, type Machine, remedyFor } from './remedies.js';
import { homeFolder, type Mount, type Sandbox, type Support, shareOf } from './sandbox.js';
import { hasFilter } from './seccomp.js';
import { isSystemPath } from './system.js';
import { nodeShares } from './toolchains.js';
import { endTrial, makeTrialFolder, sandboxOfTrial } from './trial-folder.js';

/** `tried.file` tells the bubblewrap of the trial from any that has replaced it. */
export type Working = { works: true; support: Support; tried: { file: string; atMs: number } };

export type Probe = Working | { works: false; problem: string; remedy: string };

export const TRIAL_FOLDER = '/probe/work';

/** A job that completed says nothing of a cap or an overlay that has become possible since the trial. */
const TRIAL_HOLDS_MS = 5 * 60_000;

/** Prints the limit on memory of its own control group. systemd accepts a limit that it has no means to enforce. */
const READ_MEMORY_LIMIT = 'cat "/sys/fs/cgroup$(sed -n "s/^0:://p" /proc/self/cgroup)/memory.max"';

/**
 * Overlays are tried in the home's state folder, so sandboxes belong on that filesystem. `proven` is an earlier result
 * that the caller has just seen hold. It stands in for the trial, unless it is old or bubblewrap has changed.
 */
export async function probeSandbox(home: Home, proven?: Working): Promise<Probe> {
  if (process.platform !== 'linux' || !hasFilter(process.arch)) {
    const problem = `There is no sandbox for ${process.platform} on ${process.arch}.`;
    return { works: false, problem, remedy: 'Use Linux or WSL2, on x64 or arm64.' };
  }
  const bwrap = findProgram(home, 'bwrap');
  if (!bwrap)
    return { works: false, problem: 'bubblewrap is not installed.', remedy: installCommand(describeMachine()) };

  const tried = { file: `${bwrap} ${statSync(bwrap).ctimeMs}`, atMs: steadyMs() };
  if (proven?.tried.file === tried.file && tried.atMs - proven.tried.atMs < TRIAL_HOLDS_MS) return proven;
  const base = { bwrap, prlimit: findPrlimit(home), systemdRun: await findWorkingSystemdRun(home, bwrap) };
  let complaint: string | undefined;
  for (const overlays of [true, false]) {
    const support = { ...base, overlays };
    complaint = await tryOut(home, support);
    if (complaint === undefined) return { works: true, support, tried };
  }
  const remedy = remedyFor(complaint ?? '', realPath(bwrap), describeMachine());
  return { works: false, problem: `The sandbox does not start: ${complaint}`, remedy };
}

/** It runs inside the sandbox, so it must be part of the system. */
function findPrlimit(home: Home): string | undefined {
  const found = findProgram(home, 'prlimit');
  return found && isSystemPath(realPath(found)) ? realPath(found) : undefined;
}

async function findWorkingSystemdRun(home: Home, bwrap: string): Promise<string | undefined> {
  const systemdRun = findProgram(home, 'systemd-run');
  const capped = { caps: DEFAULT_CAPS, support: { bwrap, overlays: false, systemdRun } };
  const [file, ...args] = scopeCommand(capped);
  if (!file) return undefined;
  // On stdin, since some versions of systemd-run expand variables in their arguments.
  const options = { env: scopeVariables(capped), input: READ_MEMORY_LIMIT };
  const result = await runProgram(file, [...args, '/bin/sh'], options).catch(() => undefined);
  return Number(result?.stdout.toString()) === DEFAULT_CAPS.memoryBytes ? systemdRun : undefined;
}

/** Returns what went wrong, if anything did. */
async function tryOut(home: Home, support: Support): Promise<string | undefined> {
  const view = { home: '/probe/home', mounts: nodeShares(), hidden: [], variables: {} };
  const { exitCode, stderr } = await runOnTrial(home, support, view, {
    file: '/bin/sh',
    args: ['-c', 'echo >written'],
  });
  return exitCode === 0 ? undefined : oneLine(stderr.toString().trim()) || `it ended with code ${exitCode}.`;
}

/** `empty` names further folders that are there, with nothing in them. */
export type TrialView = Pick<Sandbox, 'home' | 'mounts' | 'hidden' | 'variables'> & { empty?: string[] };

/**
 * Runs a program in an empty folder, in a sandbox that reaches nothing and is then thrown away.
 * A function may first write to the private home.
 */
export async function runOnTrial(
  home: Home,
  support: Support,
  { empty = [], ...view }: TrialView,
  program: Program | ((homeOnHost: string) => Program),
): Promise<RunResult> {
  const root = makeTrialFolder(home);
  const work: Mount = { kind: support.overlays ? 'overlay' : 'copy', source: join(root, 'work'), target: TRIAL_FOLDER };
  const blanks = empty.map((target) => shareOf(join(root, 'empty'), target));
  const sandbox: Sandbox = {
    ...{ ...view, folder: sandboxOfTrial(root), cwd: work.target, mounts: [work, ...blanks, ...view.mounts] },
    ...{ ports: {}, caps: DEFAULT_CAPS, support },
  };
  try {
    mkdirSync(work.source);
    mkdirSync(join(root, 'empty'));
    const { file, args, env } = sandboxLaunch(
      sandbox,
      typeof program === 'function' ? program(homeFolder(sandbox)) : program,
    );
    return await runProgram(file, args, { env, timeoutMs: 60_000 });
  } finally {
    await endTrial(root);
  }
}

function describeMachine(): Machine {
  const read = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8').trim() : '');
  return {
    osRelease: read('/etc/os-release'),
    container: existsSync('/.dockerenv') || existsSync('/run/.containerenv'),
    setting: (name) => read(`/proc/sys/${name.replaceAll('.', '/')}`),
  };
}
