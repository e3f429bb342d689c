import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { pidOf, signalProcess } from '../../src/core/os/identity.js';

const databaseOf = (home: string) => join(home, 'state/bridge.sqlite3');

export function query(home: string, sql: string, ...params: unknown[]) {
  const db = new Sqlite(databaseOf(home));
  try {
    const statement = db.prepare(sql);
    return statement.reader ? statement.all(...params) : statement.run(...params);
  } finally {
    db.close();
  }
}

export function isRunning(pid: number) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Kills the supervisor of the one job that is under way in `home`. */
export async function killSupervisor(home: string) {
  const [{ supervisor }] = query(home, "SELECT supervisor FROM jobs WHERE state IN ('queued', 'running')");
  const pid = pidOf(supervisor);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
}

/** Left alone, they would wait for their Hermes, and then write to a home that has been removed. */
export function endSupervisors(home: string) {
  if (!existsSync(databaseOf(home))) return;
  for (const { supervisor } of query(home, 'SELECT supervisor FROM jobs WHERE supervisor NOT NULL')) {
    // A test may stand in for a supervisor itself.
    if (pidOf(supervisor) !== process.pid) signalProcess(supervisor, 'SIGKILL');
  }
}
