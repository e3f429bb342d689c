import type { ProtectionTest } from '../../policy/protection.js';
import { type Entry, type Recorded, type SkipReason, sameState } from './entry.js';
import { Cursor, readEntries, type Snapshot } from './manifest.js';
import { precedes, type RawPath, toText } from './names.js';

export type ChangeKind = 'added' | 'changed' | 'deleted';

export type Change = {
  path: RawPath;
  before?: Recorded;
  after?: Recorded;
  /** It is older than the job but was never recorded, so the job moved it here and it may be the only copy. */
  movedIn?: boolean;
  /** Its content stays out of the patch. */
  protected?: boolean;
  /** Absent for a folder, and for a binary file. */
  lines?: { added: number; removed: number };
};

/** A path that was not recorded on one side or both. `change` is what could be seen from outside it. */
export type Gap = { path: RawPath; reason: SkipReason; change?: ChangeKind };

export function compareSnapshots(before: Snapshot, after: Snapshot): { changes: Change[]; gaps: Gap[] } {
  const changes: Change[] = [];
  const gaps: Gap[] = [];
  let unknown: RawPath | undefined;
  for (const [path, old, fresh] of pairEntries(before, after)) {
    if (unknown && path.startsWith(unknown)) continue;
    const change = kindOf(old, fresh);
    const skip = (reason: SkipReason): void => {
      unknown = `${path}/`;
      const touched = change !== 'changed' || old?.stamp !== fresh?.stamp || old?.type !== fresh?.type;
      if (touched) gaps.push({ path, reason, change });
      else if (path !== '.git') gaps.push({ path, reason });
    };
    if (old?.type === 'skipped') skip(old.reason);
    else if (fresh?.type === 'skipped') skip(fresh.reason);
    else if (!sameState(old, fresh)) changes.push({ path, before: old, after: fresh });
  }
  return { changes, gaps };
}

export function kindOf(before: unknown, after: unknown): ChangeKind {
  if (!before) return 'added';
  return after ? 'changed' : 'deleted';
}

function* pairEntries(before: Snapshot, after: Snapshot): Generator<[RawPath, Entry | undefined, Entry | undefined]> {
  const left = new Cursor(before);
  const right = new Cursor(after);
  for (;;) {
    const [a, b] = [left.current, right.current];
    const first = a && b && precedes(b.path, a.path) ? b : (a ?? b);
    if (!first) return;
    const [old, fresh] = [a, b].map((entry) => (entry?.path === first.path ? entry : undefined));
    yield [first.path, old, fresh];
    if (old) left.advance();
    if (fresh) right.advance();
  }
}

/** Sets `movedIn` and `protected`, which both depend on where a file came from. */
export function traceOrigins(changes: Change[], before: Snapshot, isProtected: ProtectionTest): void {
  if (changes.length === 0) return;
  const isSecret = ({ path, type }: Recorded): boolean =>
    isProtected(before.workspace, toText(path), type === 'directory');
  const predatesJob = ({ bornMs }: Recorded): boolean => bornMs > 0 && bornMs < before.endedMs;
  const sides = changes.flatMap((change) => [change.before ?? [], change.after ?? []].flat());
  const hashes = new Set(sides.flatMap(({ content }) => (content?.size ? content.hash : [])));
  const oldInodes = new Set(changes.flatMap(({ after }) => (after && predatesJob(after) ? after.inode : [])));

  const recordedInodes = new Set<number>();
  const secretInodes = new Set<number>();
  const secretHashes = new Set(sides.filter(isSecret).map(({ content }) => content?.hash));
  for (const entry of readEntries(before)) {
    if (entry.type === 'skipped') continue;
    if (entry.content && hashes.has(entry.content.hash) && isSecret(entry)) secretHashes.add(entry.content.hash);
    if (!oldInodes.has(entry.inode)) continue;
    recordedInodes.add(entry.inode);
    if (isSecret(entry)) secretInodes.add(entry.inode);
  }

  const holdsSecret = (side?: Recorded): boolean => Boolean(side?.content?.size && secretHashes.has(side.content.hash));
  for (const change of changes) {
    const inode = change.after && predatesJob(change.after) ? change.after.inode : undefined;
    change.movedIn = inode !== undefined && !recordedInodes.has(inode);
    const wasSecret = inode !== undefined && secretInodes.has(inode);
    change.protected =
      [change.before, change.after].some((side) => side && isSecret(side)) ||
      change.movedIn ||
      wasSecret ||
      holdsSecret(change.before) ||
      holdsSecret(change.after);
  }
}
