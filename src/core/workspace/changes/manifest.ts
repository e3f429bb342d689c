import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from './entry.js';
import { precedes, type RawPath } from './names.js';
import type { PackUse } from './packs.js';
import type { RepositoryState } from './repository.js';
import { readJsonLines, readLines } from './streams.js';

export const ENTRIES_FILE = 'entries.jsonl';
export const REPOSITORIES_FILE = 'repositories.jsonl';
export const FACTS_FILE = 'snapshot.json';

/** `endedMs` is when the snapshot ended, by the clock that stamps files, which lags behind the system's. */
export type SnapshotFacts = { workspace: string; endedMs: number; packs: PackUse };

export type Snapshot = SnapshotFacts & { folder: string };

export function openSnapshot(folder: string): Snapshot {
  return { ...JSON.parse(readFileSync(join(folder, FACTS_FILE), 'utf8')), folder };
}

export function readEntries(snapshot: Snapshot): Generator<Entry> {
  return readJsonLines(join(snapshot.folder, ENTRIES_FILE));
}

/** The folders and the skipped paths. */
export function outlineOf(snapshot: Snapshot): Map<RawPath, Entry['type']> {
  const outline = new Map<RawPath, Entry['type']>();
  for (const line of readLines(join(snapshot.folder, ENTRIES_FILE))) {
    const entry: Entry | undefined = isFileLine(line) ? undefined : JSON.parse(line);
    if (entry?.type === 'directory' || entry?.type === 'skipped') outline.set(entry.path, entry.type);
  }
  return outline;
}

/** Spares parsing most lines. No path can be mistaken for this text, since JSON escapes the quotes in one. */
function isFileLine(line: string): boolean {
  return line.includes('"type":"file"');
}

/** Empty for a snapshot that version 0.1.0 took. */
export function readRepositories({ folder }: Snapshot): Map<RawPath, RepositoryState> {
  const file = join(folder, REPOSITORIES_FILE);
  return new Map(existsSync(file) ? readJsonLines<[RawPath, RepositoryState]>(file) : []);
}

/** Moves through a snapshot in the order of a walk, holding one entry at a time. */
export class Cursor {
  private readonly lines: Generator<string> | undefined;
  private line: string | undefined;
  private parsed: Entry | undefined;

  constructor(snapshot: Snapshot | undefined) {
    this.lines = snapshot && readLines(join(snapshot.folder, ENTRIES_FILE));
    this.advance();
  }

  get current(): Entry | undefined {
    if (this.line) this.parsed ??= JSON.parse(this.line);
    return this.parsed;
  }

  advance(): void {
    this.line = this.lines?.next().value;
    this.parsed = undefined;
  }

  /** Moves this cursor and `other` past the files that are recorded exactly alike in both. */
  passEqualFiles(other: Cursor): void {
    while (this.line && this.line === other.line && isFileLine(this.line)) {
      this.advance();
      other.advance();
    }
  }

  /** Advances to `path`, and returns its entry if the snapshot has one. */
  seek(path: RawPath): Entry | undefined {
    while (this.current && precedes(this.current.path, path)) this.advance();
    return this.current?.path === path ? this.current : undefined;
  }

  close(): void {
    this.lines?.return(undefined);
  }
}
