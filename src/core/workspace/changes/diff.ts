import { join } from 'node:path';
import { MIB } from '../../base/text/sizes.js';
import { oneLine } from '../../base/text/terminal.js';
import { type Change, involvesFile, kindOf } from './compare.js';
import type { Recorded } from './entry.js';
import { Git } from './git.js';
import { MAX_FILE_BYTES, MAX_PATCH_BYTES } from './limits.js';
import type { Snapshot } from './manifest.js';
import { quoteForGit, toRaw, toText } from './names.js';
import { readStored } from './packs.js';
import { PATCH_FILE } from './saved.js';
import { readLines, readPieces, Writer } from './streams.js';

const SIDES = ['before', 'after'] as const;
const DIFF = ['diff-tree', '-r', '--no-renames'];
const settings = {
  'core.compression': '0',
  'core.protectNTFS': 'false',
  'core.protectHFS': 'false',
  'core.quotePath': 'false',
  'fastimport.unpackLimit': '0',
};

type Snapshots = Record<(typeof SIDES)[number], Snapshot>;

/** Sets the `lines` of each change and writes the patch into `folder`. Returns whether the patch was cut short. */
export async function diffChanges(folder: string, changes: Change[], snapshots: Snapshots): Promise<boolean> {
  const files = changes.filter(involvesFile);
  if (files.length === 0) return writePatch(folder, []);
  return Git.using(folder, async (git) => {
    const input = join(git.folder, 'import');
    writeImport(input, files, snapshots);
    await git.run(['fast-import', '--quiet', '--depth=0'], { input, settings });
    const counts = await git.run([...DIFF, '--numstat', 'all-before', 'all-after'], { settings });
    const patch = await git.run([...DIFF, '--patch', 'shown-before', 'shown-after'], { settings });
    setLineCounts(files, counts);
    return writePatch(folder, patchPieces(files, patch));
  });
}

/** Writes two commits for each snapshot: one of all files, numbered, to count lines, and one of those the patch may show. */
function writeImport(input: string, files: Change[], snapshots: Snapshots): void {
  const writer = new Writer(input);
  const commit = (name: string): string => `commit refs/heads/${name}\ncommitter bridge <> 0 +0000\ndata 0\n`;
  try {
    for (const side of SIDES) {
      const present = files.flatMap((change, index) => {
        const entry = change[side];
        return entry?.content && !isOversized(change) ? { change, index, entry, content: entry.content } : [];
      });
      for (const { index, content } of present) {
        writer.write(`blob\nmark :${index + 1}\ndata ${content.size}\n`);
        for (const bytes of readStored(snapshots[side].folder, content)) writer.write(bytes);
      }
      writer.write(commit(`all-${side}`));
      for (const { index } of present) writer.write(`M 100644 :${index + 1} ${String(index).padStart(7, '0')}\n`);
      writer.write(commit(`shown-${side}`));
      for (const { change, index, entry } of present) {
        if (!change.protected) writer.write(`M ${gitMode(entry)} :${index + 1} ${quoteForGit(entry.path)}\n`);
      }
    }
  } finally {
    writer.close({ durable: false });
  }
}

function setLineCounts(files: Change[], counts: string): void {
  for (const change of files) if (!isOversized(change)) change.lines = { added: 0, removed: 0 };
  for (const line of readLines(counts)) {
    const [added, removed, index] = line.split('\t');
    const change = files[Number(index)];
    if (change) change.lines = added === '-' ? undefined : { added: Number(added), removed: Number(removed) };
  }
}

/** The notes on files whose content is not shown come first, so that the size limit never cuts them off. */
function* patchPieces(files: Change[], patch: string): Generator<string | Buffer> {
  for (const change of files) yield noteLine(change);
  yield* readPieces(patch);
}

/** A line of the patch that says what a diff cannot, with one character for each byte. Empty if there is no need. */
export function noteLine(change: Change, note: string | undefined = noteOn(change)): string {
  return note ? toRaw(`# ${oneLine(toText(change.path))}: ${note}\n`) : '';
}

function noteOn(change: Change): string | undefined {
  const { before, after } = change;
  if (change.protected) return `${kindOf(before, after)}; its content is protected`;
  if (isOversized(change)) return 'changed; it is too large to show';
  if (before?.type !== 'file' || after?.type !== 'file' || before.mode === after.mode) return undefined;
  return `permissions changed from ${before.mode.toString(8)} to ${after.mode.toString(8)}`;
}

function writePatch(folder: string, pieces: Iterable<string | Buffer>): boolean {
  const writer = new Writer(join(folder, PATCH_FILE));
  try {
    for (const piece of pieces) {
      if (writer.size + piece.length > MAX_PATCH_BYTES) {
        writer.write(`\n# The patch is cut here, at its limit of ${MAX_PATCH_BYTES / MIB} MiB.\n`);
        return true;
      }
      writer.write(piece);
    }
    return false;
  } finally {
    writer.close();
  }
}

/** A file that grew past the limit during the job is kept for undo, but not compared. */
export function isOversized({ after }: Change): boolean {
  return (after?.content?.size ?? 0) > MAX_FILE_BYTES;
}

export function gitMode({ type, mode }: Recorded): string {
  if (type === 'symlink') return '120000';
  return mode & 0o100 ? '100755' : '100644';
}
