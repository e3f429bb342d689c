// Lets one process of a home at a time do a task, such as an undo or an upgrade.
import { once } from 'node:events';
import { closeSync, openSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BridgeError, isLocked, systemCode } from '../base/errors.js';
import { type Home, stateFolder } from '../base/home.js';
import { Database } from '../base/store/database.js';
import { lockOpenFile } from './flock.js';

type Release = () => void;

/** `whenFree` holds the lock for a moment. Waiting this long keeps that from looking like a running task. */
const PATIENCE_SECONDS = 0.2;
const RETRY_MS = 50;

/** Runs `work` under the task's lock, or fails with `busy` if someone else has it. */
export async function exclusively<Result>(home: Home, task: string, work: () => Result): Promise<Awaited<Result>> {
  const release = await tryLock(home, task);
  if (!release) throw new BridgeError('busy', `Another ${task} is running.`, 'Wait for it to end, then try again.');
  try {
    return await work();
  } finally {
    release();
  }
}

/** Returns once no `task` is running in the home. */
export async function whenFree(home: Home, task: string): Promise<void> {
  for (;;) {
    const release = await tryLock(home, task);
    if (release) return release();
    await sleep(RETRY_MS);
  }
}

/** Takes the task's lock and returns the function that releases it, or undefined if someone else has it. */
export async function tryLock(home: Home, task: string): Promise<Release | undefined> {
  const descriptor = openSync(join(stateFolder(home, 'locks'), task), 'a', 0o600);
  let releaseOld: Release | undefined;
  try {
    if (await lockOpenFile(descriptor, `the ${task}`, PATIENCE_SECONDS)) releaseOld = await tryOldLock(home, task);
  } finally {
    if (!releaseOld) closeSync(descriptor);
  }
  if (!releaseOld) return undefined;
  return () => {
    releaseOld();
    closeSync(descriptor);
  };
}

/**
 * Servers and daemons that started before an upgrade still run the older release, which knows nothing of state/locks.
 * So its lock is taken too: a SQLite transaction for the gateway's two daemons, an abstract socket for other tasks.
 */
async function tryOldLock(home: Home, task: string): Promise<Release | undefined> {
  const daemon = /^gateway (broker|client)$/.exec(task)?.[1];
  const database = daemon ? Database.openFile(join(stateFolder(home, 'gateway'), `${daemon}.lock`), []) : undefined;
  try {
    if (database) {
      database.sqlite.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE');
      return () => database.close();
    }
    const { dev, ino } = statSync(home.state);
    const socket = createServer((visitor) => visitor.destroy()).listen(`\0hermes-bridge-${task}-${dev}-${ino}`);
    await once(socket, 'listening');
    return () => socket.close();
  } catch (error) {
    database?.close();
    if (isLocked(error) || systemCode(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
}
