import type { ProtectionTest } from '../protection.js';
import { type Entry, identityOf, NOT_CHECKED, type Recorded, type SkipReason, sameState } from './entry.js';
import { Cursor, readEntries, readRepositories, type Snapshot } from './manifest.js';
import { precedes, type RawPath, toText } from './names.js';

export type ChangeKind = 'added' | 'changed' | 'deleted';

export type Change = {
  path: RawPath;
  before?: Recorded;
  after?: Recorded;
  /** The file is older than the job but not in the first snapshot. The job moved it here, and it may be the only copy. */
  movedIn?: boolean;
  /** Where the file was before, if the job only moved it here from a path that snapshots skip. */
  movedFrom?: RawPath;
  /** The file may hold a secret, so its content stays out of the patch. */
  protected?: boolean;
  /** Absent for a folder, and for a binary file. */
  lines?: { added: number; removed: number };
};

/** Whether a file or link is on either side of the change, and not only a folder. */
export function involvesFile({ before, after }: Pick<Change, 'before' | 'after'>): boolean {
  return Boolean(before?.content || after?.content);
}

/** A path that one snapshot or both skipped. If neither `change` nor `same` is set, it could not be checked. */
export type Gap = {
  path: RawPath;
  reason: SkipReason;
  change?: ChangeKind;
  same?: true;
  /** The first files in a changed folder that the job wrote. */
  written?: RawPath[];
  /** The recorded file that was at this path before the job. */
  displaced?: Recorded;
};

export function compareSnapshots(before: Snapshot, after: Snapshot): { changes: Change[]; gaps: Gap[] } {
  const changes: Change[] = [];
  const gaps: Gap[] = compareRepositories(before, after);
  const vanished = new Map<string, RawPath>();
  let unknown: RawPath | undefined;
  for (const [path, old, fresh] of pairEntries(before, after)) {
    if (unknown && path.startsWith(unknown)) continue;
    const skip = (reason: SkipReason): void => {
      unknown = `${path}/`;
      const gap = { path, reason, ...compareUncovered(old, fresh) };
      // Every repository has a `.git`, so an unchanged one is not worth reporting.
      if (!gap.same || !`/${path}`.endsWith('/.git')) gaps.push(gap);
      if (old && !fresh) vanished.set(identityOf(old), path);
    };
    if (old?.type === 'skipped') skip(old.reason);
    else if (fresh?.type === 'skipped') skip(fresh.reason);
    else if (!sameState(old, fresh)) changes.push({ path, before: old, after: fresh });
  }
  for (const change of changes) if (change.after?.content) change.movedFrom = vanished.get(identityOf(change.after));
  return { changes, gaps };
}

function compareUncovered(old: Entry | undefined, fresh: Entry | undefined): Omit<Gap, 'path' | 'reason'> {
  if (old && old.type !== 'skipped' && old.content) return { change: 'changed', displaced: old };
  if (old?.type !== 'skipped' || fresh?.type !== 'skipped') return { change: kindOf(old, fresh) };
  const { written } = fresh;
  if (old.stamp === NOT_CHECKED || fresh.stamp === NOT_CHECKED) return written ? { change: 'changed', written } : {};
  return old.stamp === fresh.stamp ? { same: true } : { change: 'changed', written };
}

/** Compares repositories part by part. A `.git` that was added or deleted as a whole is reported by the caller. */
function compareRepositories(before: Snapshot, after: Snapshot): Gap[] {
  const later = readRepositories(after);
  return [...readRepositories(before)].flatMap(([path, old]) => {
    const fresh = later.get(path);
    const parts = fresh ? Object.keys({ ...old, ...fresh }).filter((part) => old[part] !== fresh[part]) : [];
    return parts.sort().map(
      (part): Gap => ({
        path: `${path}/${part}`,
        reason: 'repository',
        change: kindOf(part in old, fresh && part in fresh),
      }),
    );
  });
}

export function kindOf(before: unknown, after: unknown): ChangeKind {
  if (!before) return 'added';
  return after ? 'changed' : 'deleted';
}

function* pairEntries(before: Snapshot, after: Snapshot): Generator<[RawPath, Entry | undefined, Entry | undefined]> {
  const left = new Cursor(before);
  const right = new Cursor(after);
  for (;;) {
    left.passEqualFiles(right);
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
    change.movedIn = change.movedFrom !== undefined || (inode !== undefined && !recordedInodes.has(inode));
    const wasSecret = inode !== undefined && secretInodes.has(inode);
    change.protected =
      [change.before, change.after].some((side) => side && isSecret(side)) ||
      change.movedIn ||
      wasSecret ||
      holdsSecret(change.before) ||
      holdsSecret(change.after);
  }
}
