import { systemCode } from '../../../core/base/errors.js';
import { Database } from '../../../core/base/store/database.js';

export type Lock = { release(): void };

/**
 * Undefined if another process holds it. SQLite takes the lock, which ends with its holder. Unlike `exclusively`
 * it is on a file, so it also holds between containers that share the folder.
 */
export function tryLock(file: string): Lock | undefined {
  const database = Database.openFile(file, []);
  try {
    database.sqlite.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE');
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (systemCode(error)?.startsWith('SQLITE_BUSY')) return undefined;
    throw error;
  }
}
