// Reads a saved summary and patch. It is apart from the code that makes them, so that showing a result loads little.
import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../base/home.js';
import { findPart } from './layout.js';
import type { ChangeSummary } from './summary.js';

export const SUMMARY_FILE = 'summary.json';
export const PATCH_FILE = 'changes.patch';

export function readSummary(home: Home, id: string): ChangeSummary {
  const summary: ChangeSummary = JSON.parse(readFileSync(join(findPart(home, id, 'report'), SUMMARY_FILE), 'utf8'));
  const { not_covered: uncovered } = summary;
  if (uncovered.unchecked === undefined) {
    // Version 0.1.0 did not look into uncovered folders, and its records do not tell those from files.
    uncovered.unchecked = uncovered.count - uncovered.touched;
    for (const path of uncovered.paths) if (!path.change) path.unchecked = true;
  }
  return summary;
}

/** The patch in `git diff` form. No piece ends inside a character. */
export function readPatch(home: Home, id: string): AsyncIterable<string> {
  return createReadStream(join(findPart(home, id, 'report'), PATCH_FILE), 'utf8');
}

/** The whole patch, with one character for each byte. Its size was capped when it was written. */
export function readRawPatch(home: Home, id: string): string {
  return readFileSync(join(findPart(home, id, 'report'), PATCH_FILE), 'latin1');
}
