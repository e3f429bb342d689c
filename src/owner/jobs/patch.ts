import { text } from 'node:stream/consumers';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import type { Job } from '../../core/jobs/job.js';
import { involvesFile } from '../../core/workspace/changes/compare.js';
import { noteLine } from '../../core/workspace/changes/diff.js';
import { NamedPaths } from '../../core/workspace/changes/named-paths.js';
import { toBytes } from '../../core/workspace/changes/names.js';
import { readPatch } from '../../core/workspace/changes/saved.js';
import { type DiffFile, DiffRecord, pathsOf } from '../../core/workspace/diff/files.js';
import { FilePatches } from '../../core/workspace/diff/patches.js';
import { requireRecord } from './changes.js';
import { shortId } from './ids.js';

type PatchChoice = { paths?: string[]; renames?: boolean };

/** Reads the whole patch into memory, which is safe because its size was capped when it was written. */
export async function patchOf(bridge: Bridge, job: Job): Promise<string> {
  requireRecord(bridge, job);
  return text(readPatch(bridge.home, job.id));
}

/** The files at or below `paths`, or all of them. Either name of a rename chooses it. */
export function chooseFiles(files: DiffFile[], job: Job, paths: string[]): DiffFile[] {
  if (paths.length === 0) return files;
  const asked = new NamedPaths(String(job.workspace), paths);
  // The workspace itself may be named even if nothing in it changed.
  const unmatched = asked.findUnmatched(['', ...files.flatMap(pathsOf)]);
  if (unmatched !== undefined) {
    const action = `Give paths from the workspace down, as \`bridge jobs diff ${shortId(job.id)} --stat\` lists them.`;
    throw new BridgeError('not_found', `The job has no recorded change at ${oneLine(unmatched)}.`, action);
  }
  return files.filter((file) => pathsOf(file).some((path) => asked.covers(path)));
}

/** The patch for the owner to read. Paths that are named are shown whole, even if the stored patch was cut before them. */
export function patchToRead(bridge: Bridge, job: Job, { paths = [], renames = true }: PatchChoice = {}): Buffer {
  const { patch_truncated: truncated } = requireRecord(bridge, job);
  const record = new DiffRecord(bridge.home, job.id);
  const patches = new FilePatches(record);
  const files = chooseFiles(record.files({ renames }), job, paths);
  const shown = truncated && paths.length === 0 ? files.filter((file) => patches.isStored(file)) : files;
  const cut = `# The patch is cut here. To see any other file, run: bridge jobs diff ${shortId(job.id)} PATH\n`;
  const parts = [
    ...files.filter(involvesFile).map((file) => noteLine(file)),
    ...shown.map((file) => patches.text(file)),
    shown === files ? '' : cut,
  ];
  return Buffer.concat(parts.map(toBytes));
}
