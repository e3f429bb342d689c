// Each job's own TMPDIR. It lies in the bridge's home, where neither other users nor other Codex jobs can look.
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, stateFolder } from '../base/home.js';
import { realPath } from '../base/paths.js';
import { sha256 } from '../base/text/sha256.js';

export const TEMP_FOLDERS = 'tmp';

/** Makes the folder, and returns its real path. */
export function makeTempFolder(home: Home, jobId: string): string {
  return realPath(stateFolder(home, TEMP_FOLDERS, nameOf(jobId)));
}

/** Call it once all of the job's processes have ended. It never throws, so that leftover files cannot keep the outcome from being stored. */
export function removeTempFolder(home: Home, jobId: string): void {
  const folder = join(home.state, TEMP_FOLDERS, nameOf(jobId));
  try {
    unlock(Buffer.from(folder));
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // The job had none, or left something that only the owner can remove.
  }
}

/** Programs put sockets in TMPDIR, and a socket's whole path must fit in 107 bytes. A job's id is too long for that. */
function nameOf(jobId: string): string {
  return sha256(jobId).slice(0, 12);
}

/** Makes every folder removable, as a job's tests often leave read-only ones. Paths are Buffers, since a name may not be UTF-8. */
function unlock(folder: Buffer): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true, encoding: 'buffer' })) {
    if (entry.isDirectory()) unlock(Buffer.concat([folder, Buffer.from('/'), entry.name]));
  }
}
