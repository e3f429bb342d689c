import { join } from 'node:path';
import type { Home } from '../../base/home.js';
import { compileProtection, type Protection } from '../protection.js';
import { type Change, compareSnapshots, type Gap, traceOrigins } from './compare.js';
import { diffChanges } from './diff.js';
import { findPart } from './layout.js';
import type { Snapshot } from './manifest.js';
import { toRaw } from './names.js';
import { SUMMARY_FILE } from './saved.js';
import { readJsonLines, Writer, writeJsonLines } from './streams.js';
import { type ChangeList, listOf, summarize } from './summary.js';

const CHANGES_FILE = 'changes.jsonl';
const GAPS_FILE = 'gaps.jsonl';

export async function writeReport(
  folder: string,
  snapshots: { before: Snapshot; after: Snapshot },
  protection: Protection,
): Promise<void> {
  const { changes, gaps } = compareSnapshots(snapshots.before, snapshots.after);
  traceOrigins(changes, snapshots.before, compileProtection(protection));
  await saveReport(folder, snapshots, { changes, gaps });
}

export async function saveReport(
  folder: string,
  snapshots: { before: Snapshot; after: Snapshot },
  { changes, gaps }: { changes: Change[]; gaps: Gap[] },
): Promise<void> {
  const patchTruncated = await diffChanges(folder, changes, snapshots);
  writeJsonLines(join(folder, CHANGES_FILE), changes);
  writeJsonLines(join(folder, GAPS_FILE), gaps);
  const writer = new Writer(join(folder, SUMMARY_FILE));
  writer.write(toRaw(JSON.stringify(summarize(listOf(changes, gaps), patchTruncated))));
  writer.close();
}

/** Every path, for the owner. Names are as the job made them: escape them for a terminal. */
export function listChanges(home: Home, id: string): ChangeList {
  const { changes, gaps } = readComparison(home, id);
  return listOf(changes, gaps);
}

export function readComparison(home: Home, id: string): { changes: Change[]; gaps: Gap[] } {
  const folder = findPart(home, id, 'report');
  return {
    changes: [...readJsonLines<Change>(join(folder, CHANGES_FILE))],
    gaps: [...readJsonLines<Gap>(join(folder, GAPS_FILE))],
  };
}
