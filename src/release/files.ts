import { readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BridgeError, type ErrorCode, systemCode } from '../core/base/errors.js';
import { MIB } from '../core/base/text/sizes.js';
import { withNewFolder } from '../core/os/files/scratch.js';

const MAX_SMALL_FILE_BYTES = 4 * MIB;

/** Reads a key, checksum or signature file. Throws an error with `code` if it is unreadable or too large. */
export function readSmallFile(path: string, code: ErrorCode): Buffer {
  let problem = `is not a regular file of at most ${MAX_SMALL_FILE_BYTES / MIB} MiB`;
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_SMALL_FILE_BYTES) return readFileSync(path);
  } catch (error) {
    problem = `cannot be read (${systemCode(error)})`;
  }
  throw new BridgeError(code, `${path} ${problem}.`, 'Check that this is the right file.');
}

export function withScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  return withNewFolder(join(tmpdir(), 'bridge-release-'), work);
}
