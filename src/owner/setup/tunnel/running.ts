// Finds the processes that run this home's tunnel.
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import type { Home } from '../../../core/base/home.js';

import {
  argumentsOf,
  identify,
  isAlive,
  listProcesses,
  pidOf,
  startedWithVariable,
} from '../../../core/os/identity.js';
import { NO_CODEX } from './environment.js';
import { tunnelProfile } from './profile.js';

/** `attended`: `bridge tunnel run` is alive. `guarded`: the process was started with the NO_CODEX variables. */
export type RunningClient = { pid: number; attended: boolean; guarded: boolean };

export function noteTunnelRunning(home: Home): void {
  writeSettingsFile(processFile(home), String(identify(process.pid)));
}

/** The pid of `bridge tunnel run`, else of a tunnel-client that serves calls without it. */
export function runningTunnel(home: Home): number | undefined {
  return attendant(home) ?? runningClients(home)[0]?.pid;
}

/** Finds tunnel-clients by command line, since one may be started by hand or outlive `bridge tunnel run`. */
export function runningClients(home: Home): RunningClient[] {
  const { name } = tunnelProfile(home);
  const attended = attendant(home) !== undefined;
  return listProcesses()
    .filter(({ pid }) => runsProfile(argumentsOf(pid), name) && startedWithVariable(pid, 'HOME', homedir()))
    .map(({ pid }) => ({
      pid,
      attended,
      guarded: Object.entries(NO_CODEX).every(([variable, value]) => startedWithVariable(pid, variable, value)),
    }));
}

function runsProfile(args: string[], name: string): boolean {
  if (!args.some((word) => basename(word) === 'tunnel-client')) return false;
  const words = args.flatMap((word) => word.split('='));
  return words.includes('run') && words.some((word, at) => word === '--profile' && words[at + 1] === name);
}

function attendant(home: Home): number | undefined {
  const id = readSettingsFile(processFile(home));
  return id && isAlive(id) ? pidOf(id) : undefined;
}

function processFile(home: Home): string {
  return join(home.state, 'tunnel-process');
}
