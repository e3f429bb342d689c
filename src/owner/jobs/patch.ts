import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Job } from '../../core/jobs/job.js';
import { readPatch } from '../../core/workspace/changes/saved.js';
import { requireRecord } from './changes.js';

export type PatchLine = { kind: 'file' | 'header' | 'hunk' | 'added' | 'removed' | 'context' | 'note'; text: string };

const IN_HUNK: Record<string, PatchLine['kind']> = { '+': 'added', '-': 'removed', '\\': 'note' };

/** Reads the whole patch into memory, which is safe because its size was capped when it was written. */
export async function patchOf(bridge: Bridge, job: Job): Promise<string> {
  requireRecord(bridge, job);
  let patch = '';
  for await (const piece of readPatch(bridge.home, job.id)) patch += piece;
  return patch;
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
