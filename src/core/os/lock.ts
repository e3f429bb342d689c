import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { BridgeError, systemCode } from '../base/errors.js';
import { type Home, stateFolder } from '../base/home.js';

const RETRY_MS = 50;

/** One `task` at a time in a home. The lock is an abstract socket's name, which Linux frees when its holder dies. */
export async function exclusively<Result>(home: Home, task: string, work: () => Result): Promise<Awaited<Result>> {
  const { dev, ino } = statSync(stateFolder(home));
  const lock = createServer((visitor) => visitor.destroy()).listen(`\0hermes-bridge-${task}-${dev}-${ino}`);
  try {
    await once(lock, 'listening');
  } catch (error) {
    if (systemCode(error) !== 'EADDRINUSE') throw error;
    throw new BridgeError('busy', `Another ${task} is running.`, 'Wait for it to end, then try again.');
  }
  try {
    return await work();
  } finally {
    lock.close();
  }
}

/** Returns once no `task` is running in the home. */
export async function whenFree(home: Home, task: string): Promise<void> {
  for (;;) {
    try {
      return await exclusively(home, task, () => undefined);
    } catch (error) {
      if (!(error instanceof BridgeError && error.code === 'busy')) throw error;
      await sleep(RETRY_MS);
    }
  }
}
