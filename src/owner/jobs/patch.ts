import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import type { Job } from '../../core/jobs/job.js';
import { noteLine } from '../../core/workspace/changes/diff.js';
import { ancestorsOf, toBytes } from '../../core/workspace/changes/names.js';
import { readPatch } from '../../core/workspace/changes/saved.js';
import { comparable, toName } from '../../core/workspace/changes/undo-choice.js';
import { type DiffFile, DiffRecord, pathsOf } from '../../core/workspace/diff/files.js';
import { FilePatches } from '../../core/workspace/diff/patches.js';
import { requireRecord } from './changes.js';
import { shortId } from './ids.js';

export type PatchLine = { kind: 'file' | 'header' | 'hunk' | 'added' | 'removed' | 'context' | 'note'; text: string };

type PatchChoice = { paths?: string[]; renames?: boolean };

const IN_HUNK: Record<string, PatchLine['kind']> = { '+': 'added', '-': 'removed', '\\': 'note' };

/** Reads the whole patch into memory, which is safe because its size was capped when it was written. */
export async function patchOf(bridge: Bridge, job: Job): Promise<string> {
  requireRecord(bridge, job);
  let patch = '';
  for await (const piece of readPatch(bridge.home, job.id)) patch += piece;
  return patch;
}

/** The files at or below `paths`, or all of them. Either name of a rename chooses it. */
export function chooseFiles(files: DiffFile[], job: Job, paths: string[]): DiffFile[] {
  if (paths.length === 0) return files;
  const names = new Map(paths.map((path) => [toName(String(job.workspace), path), path]));
  const namesOf = (file: DiffFile): string[] =>
    ['', ...pathsOf(file).flatMap((path) => [...ancestorsOf(path), path])].map(comparable);
  const known = new Set(['', ...files.flatMap(namesOf)]);
  for (const [name, path] of names) {
    if (known.has(name)) continue;
    const action = `Give paths from the workspace down, as \`bridge jobs diff ${shortId(job.id)} --stat\` lists them.`;
    throw new BridgeError('not_found', `The job has no recorded change at ${oneLine(path)}.`, action);
  }
  return files.filter((file) => namesOf(file).some((name) => names.has(name)));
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
    ...files.filter(({ before, after }) => before?.content || after?.content).map((file) => noteLine(file)),
    ...shown.map((file) => patches.text(file)),
    shown === files ? '' : cut,
  ];
  return Buffer.concat(parts.map(toBytes));
}

/** Classifies each line. In a hunk, `--- x` is a removed line, so a file's content cannot pass for a header. */
export function* parsePatch(patch: string): Generator<PatchLine> {
  let inHunk = false;
  for (const text of patch === '' ? [] : patch.replace(/\n$/, '').split('\n')) {
    if (text.startsWith('diff --git ')) {
      inHunk = false;
      yield { kind: 'file', text };
    } else if (text.startsWith('@@')) {
      inHunk = true;
      yield { kind: 'hunk', text };
    } else if (text.startsWith('#')) yield { kind: 'note', text };
    else yield { kind: inHunk ? (IN_HUNK[text.charAt(0)] ?? 'context') : 'header', text };
  }
}
