import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from './entry.js';
import { precedes, type RawPath } from './names.js';
import type { PackUse } from './packs.js';
import type { RepositoryState } from './repository.js';
import { readJsonLines } from './streams.js';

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

/** Empty for a snapshot that version 0.1.0 took. */
export function readRepositories({ folder }: Snapshot): Map<RawPath, RepositoryState> {
  const file = join(folder, REPOSITORIES_FILE);
  return new Map(existsSync(file) ? readJsonLines<[RawPath, RepositoryState]>(file) : []);
}

/** Moves through a snapshot in the order of a walk, holding one entry at a time. */
export class Cursor {
  current: Entry | undefined;
  private readonly entries: Generator<Entry> | undefined;

  constructor(snapshot: Snapshot | undefined) {
    this.entries = snapshot && readEntries(snapshot);
    this.advance();
  }

  advance(): void {
    this.current = this.entries?.next().value;
  }

  /** Advances to `path`, and returns its entry if the snapshot has one. */
  seek(path: RawPath): Entry | undefined {
    while (this.current && precedes(this.current.path, path)) this.advance();
    return this.current?.path === path ? this.current : undefined;
  }

  close(): void {
    this.entries?.return(undefined);
  }
}
