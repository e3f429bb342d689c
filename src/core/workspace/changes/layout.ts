import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import { BridgeError } from '../../base/errors.js';
import { type Home, stateFolder } from '../../base/home.js';

/** Held while an undo checks and writes. */
export const UNDO_LOCK = 'undo';

/** A job's change record has these three subfolders, made in this order. Each appears whole or not at all. */
export type Part = 'before' | 'after' | 'report';

/** Where snapshots find the packs that they can share. */
export function poolFolder(home: Home): string {
  return stateFolder(home, 'changes', 'pool');
}

export function recordFolder(home: Home, id: string): string {
  return join(home.state, 'changes', 'records', folderName(id));
}

/** A file that exists while an undo is writing, so that an interrupted undo can be recognised. */
export function undoMarker(home: Home, id: string): string {
  return join(recordFolder(home, id), 'undo-unfinished');
}

export function findPart(home: Home, id: string, part: Part): string {
  const folder = join(recordFolder(home, id), part);
  if (existsSync(folder)) return folder;
  const action = 'Only jobs that may write are recorded, once they end and until they are pruned.';
  throw new BridgeError('not_found', `There is no record of the changes of job ${id}.`, action);
}

/** Makes a missing part: `fill` writes a temporary folder, which is then renamed. In a race, the first to finish wins. */
export async function ensurePart(
  home: Home,
  id: string,
  part: Part,
  fill: (draft: string) => Promise<void>,
): Promise<string> {
  const record = stateFolder(home, 'changes', 'records', folderName(id));
  const folder = join(record, part);
  if (existsSync(folder)) return folder;
  const draft = mkdtempSync(`${folder}-`);
  try {
    await fill(draft);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  for (const name of readdirSync(record)) if (name.startsWith(`${part}-`)) discard(join(record, name));
  return folder;
}

/** Removes a temporary folder that a killed process left. If the process is still writing, it cleans up by itself. */
function discard(draft: string): void {
  attempt(() => rmSync(draft, { recursive: true, force: true }));
}

function folderName(id: string): string {
  if (/^\w[\w.-]{0,127}$/.test(id)) return id;
  throw new BridgeError('invalid_argument', 'That is not a job id.', 'Find the id with `bridge jobs list`.');
}
