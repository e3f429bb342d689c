import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { locateHome, stateFolder } from '../../../src/core/base/home.js';
import { Database } from '../../../src/core/base/store/database.js';
import { exclusively, tryLock, whenFree } from '../../../src/core/os/lock.js';
import { scratch } from '../../support/scratch.js';

/** The two locks of the released build, taken as it takes them. Each throws if the lock is held. */
async function releasedSocket(home, task) {
  const { dev, ino } = statSync(stateFolder(home));
  const socket = createServer().listen(`\0hermes-bridge-${task}-${dev}-${ino}`);
  await once(socket, 'listening');
  return () => socket.close();
}

async function releasedTransaction(home, task) {
  const database = Database.openFile(join(stateFolder(home, 'gateway'), `${task.split(' ')[1]}.lock`), []);
  database.sqlite.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE');
  return () => database.close();
}

it.each([
  ['undo', releasedSocket, /EADDRINUSE/],
  ['upgrade', releasedSocket, /EADDRINUSE/],
  ['gateway broker', releasedTransaction, /locked/],
  ['gateway client', releasedTransaction, /locked/],
])('excludes the released build from the %s, and is excluded by it', async (task, takeReleased, refusal) => {
  const home = locateHome(scratch());
  const release = await takeReleased(home, task);
  expect(await tryLock(home, task)).toBeUndefined();
  release();
  await exclusively(home, task, () => expect(takeReleased(home, task)).rejects.toThrow(refusal));
  (await takeReleased(home, task))();
});

it('waits for another process that holds the lock file, until that one is killed', async () => {
  const home = locateHome(scratch());
  const file = join(stateFolder(home, 'locks'), 'undo');
  const holder = execa('flock', ['--no-fork', file, 'sh', '-c', 'echo held; exec sleep 600'], { reject: false });
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  await expect(exclusively(home, 'undo', () => {})).rejects.toMatchObject({ code: 'busy' });
  const free = whenFree(home, 'undo');
  holder.kill('SIGKILL');
  await free;
  expect(await exclusively(home, 'undo', () => 'ran')).toBe('ran');
});
