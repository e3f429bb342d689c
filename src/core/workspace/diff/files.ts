// A job's record as the owner reads it: a list of files, in which a deletion and its addition are one rename.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../base/home.js';
import type { Change } from '../changes/compare.js';
import { findPart, recordFolder } from '../changes/layout.js';
import type { RawPath } from '../changes/names.js';
import { readComparison } from '../changes/report.js';
import { withoutImpliedFolders } from '../changes/summary.js';
import { isBinary, stored } from '../drafts/version.js';
import { compareTexts, countLines } from './hunks.js';
import { pairRenames } from './renames.js';

export type Side = 'before' | 'after';

/** For a rename, `before` is the deleted file, and `path` is the new name. */
export type DiffFile = Pick<Change, 'path' | 'before' | 'after' | 'protected' | 'lines'> & {
  /** Its place in the record, which never changes. */
  key: number;
  renamedFrom?: RawPath;
};

export class DiffRecord {
  readonly changes: Change[];
  readonly folders: Record<Side, string>;
  private readonly listed: DiffFile[];
  private paired?: DiffFile[];

  constructor(
    readonly home: Home,
    readonly id: string,
  ) {
    const { changes, gaps } = readComparison(home, id);
    this.changes = changes;
    this.listed = withoutImpliedFolders(changes, gaps).map((change, key) => ({ ...change, key }));
    // A draft has no snapshots of its own, and keeps both sides in its report.
    const folderOf = (side: Side): string =>
      findPart(home, id, existsSync(join(recordFolder(home, id), side)) ? side : 'report');
    this.folders = { before: folderOf('before'), after: folderOf('after') };
  }

  files({ renames } = { renames: true }): DiffFile[] {
    if (!renames) return this.listed;
    this.paired ??= this.withRenames();
    return this.paired;
  }

  /** False if the content is protected, or was dropped with a discarded draft. */
  isKept(file: DiffFile): boolean {
    const has = (side: Side): boolean => existsSync(join(this.folders[side], file[side]?.content?.pack ?? ''));
    return !file.protected && has('before') && has('after');
  }

  /** Undefined unless the file `isKept`. An absent side is empty. */
  read(file: DiffFile, side: Side): Buffer | undefined {
    return this.isKept(file) ? (stored(this.folders[side], file[side])?.read() ?? Buffer.alloc(0)) : undefined;
  }

  private withRenames(): DiffFile[] {
    const sources = pairRenames(this.listed, (file, side) => this.read(file, side));
    const spent = new Set(sources.values());
    return this.listed
      .filter((file) => !spent.has(file))
      .map((file) => {
        const source = sources.get(file);
        if (!source) return file;
        const renamed = { ...file, before: source.before, renamedFrom: source.path };
        return { ...renamed, lines: file.lines && this.countChanged(renamed) };
      });
  }

  private countChanged(file: DiffFile): DiffFile['lines'] {
    if (hasSameContent(file)) return { added: 0, removed: 0 };
    const [before, after] = [this.read(file, 'before'), this.read(file, 'after')];
    return before && after && !isBinary(after) ? countLines(compareTexts(before, after)) : undefined;
  }
}

export function hasSameContent({ before, after }: DiffFile): boolean {
  return before?.content?.hash === after?.content?.hash;
}

/** Both names of a rename. */
export function pathsOf({ path, renamedFrom }: DiffFile): RawPath[] {
  return renamedFrom === undefined ? [path] : [renamedFrom, path];
}
