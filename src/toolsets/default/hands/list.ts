import { isUtf8 } from 'node:buffer';
import { lstat, opendir } from 'node:fs/promises';
import { BridgeError, systemCode } from '../../../core/base/errors.js';
import { foldCase } from '../../../core/base/text/fold-case.js';
import type { Held } from '../../../core/os/files/beneath.js';
import type { Hides } from './workspace.js';

export type HandsEntry = { name: string; kind: 'file' | 'directory' };

/** `key` is the folded name in UTF-8, whose byte order is the order of code points. */
type Candidate = { name: string; key: Buffer; kind?: HandsEntry['kind'] };
type Visible = Required<Candidate>;

const BATCH_SIZE = 4096;

/**
 * The first `limit` entries that a client may see, in case-folded order, and how many were passed over on the way.
 * Only the best so far and one batch of names are kept, so a folder of any size fits in memory.
 */
export async function listFolder(
  folder: Held,
  limit: number,
  hides: Hides,
): Promise<{ entries: HandsEntry[]; skipped: number }> {
  if (!folder.stats.isDirectory()) {
    throw new BridgeError('invalid_argument', 'The path is not a folder.', 'Use hands_read for a file.');
  }
  let best: Visible[] = [];
  let skipped = 0;
  for await (const batch of candidateBatches(folder)) {
    const ordered = [...best, ...batch].sort((a, b) => a.key.compare(b.key));
    best = [];
    for (const { name, key, kind: known } of ordered) {
      // Keep one extra entry, to see whether the next name differs from the last only in case or Unicode form.
      if (best.length > limit) break;
      const kind = known ?? (hides(name) ? undefined : await visibleKind(`${folder.path}/${name}`));
      if (kind) best.push({ name, key, kind });
      else skipped++;
    }
  }
  refuseTwins(best);
  return { entries: best.slice(0, limit).map(({ name, kind }) => ({ name, kind })), skipped };
}

/** Leaves out names that are not UTF-8, since no client could ask for them. */
async function* candidateBatches(folder: Held): AsyncGenerator<Candidate[]> {
  // The `/.` makes a folder that cannot be entered fail instead of looking empty. Node's types lack `buffer`.
  const entries = await opendir(`${folder.path}/.`, { encoding: 'buffer' as BufferEncoding, bufferSize: 1024 });
  const batch: Candidate[] = [];
  for await (const entry of entries) {
    const bytes = Buffer.from(entry.name);
    const name = bytes.toString();
    if (isUtf8(bytes)) batch.push({ name, key: Buffer.from(foldCase(name)) });
    if (batch.length === BATCH_SIZE) yield batch.splice(0);
  }
  yield batch;
}

async function visibleKind(path: string): Promise<HandsEntry['kind'] | undefined> {
  try {
    const stats = await lstat(path);
    if (stats.isDirectory()) return 'directory';
    return stats.isFile() && stats.nlink === 1 ? 'file' : undefined;
  } catch (error) {
    // A file may vanish during the listing, and a Windows drive refuses even `stat` on its system files.
    if (['ENOENT', 'EACCES', 'EPERM'].includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

function refuseTwins(ordered: Visible[]): void {
  if (!ordered.some(({ key }, index) => ordered[index + 1]?.key.equals(key))) return;
  const message = 'The folder holds two names that differ only in letter case or Unicode form.';
  throw new BridgeError(
    'policy_denied',
    message,
    'Read its files by their exact names, or have one of the two renamed.',
  );
}
