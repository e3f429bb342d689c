import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { toBridgeError } from '../../base/errors.js';
import { type Home, stateFolder } from '../../base/home.js';
import { removeSandboxFolder } from '../../os/sandbox/folder.js';
import { poolFolder } from '../changes/layout.js';
import { freeUnusedPacks } from '../changes/packs.js';
import { resolveWorkspace } from '../changes/record.js';
import { type CopyRequest, Filler } from './fill.js';
import { type Copy, locateDraft, readCopy } from './layout.js';
import { snapshotCopy, surveyFor } from './snapshots.js';

/**
 * Copies the workspace for a draft, and records that as the merge base. Once that has succeeded, a repeat returns the
 * same copy as its jobs left it, which is how a follow-up goes on. One process at a time may call it for a draft.
 */
export async function openCopy(home: Home, draft: string, request: CopyRequest): Promise<Copy> {
  try {
    const copy = readCopy(home, draft) ?? (await makeCopy(home, draft, request));
    // The owner may have removed an overlaid folder since the last job.
    return { ...copy, mounts: copy.mounts.filter(({ source }) => existsSync(source)) };
  } catch (error) {
    throw toBridgeError(error);
  }
}

async function makeCopy(home: Home, draft: string, request: CopyRequest): Promise<Copy> {
  const workspace = resolveWorkspace(request.workspace);
  const places = locateDraft(home, draft);
  stateFolder(home, 'drafts');
  await discardCopy(home, draft);
  mkdirSync(places.base, { recursive: true, mode: 0o700 });
  try {
    const survey = await surveyFor(places.folder, { workspace });
    const copy = await new Filler({ ...request, workspace }, places, survey.ignored).run();
    await snapshotCopy({ folder: places.base, pool: poolFolder(home) }, places.files, survey);
    writeFileSync(`${places.facts}.new`, JSON.stringify(copy), { flush: true });
    renameSync(`${places.facts}.new`, places.facts);
    return copy;
  } catch (error) {
    await discardCopy(home, draft);
    throw error;
  }
}

/** Frees a draft's copy and merge base, once nothing runs in it. Its jobs' records stay, with their diffs. */
export async function discardCopy(home: Home, draft: string): Promise<void> {
  const { folder, facts } = locateDraft(home, draft);
  if (!existsSync(folder)) return;
  rmSync(facts, { force: true });
  await removeSandboxFolder(folder);
  freeUnusedPacks(poolFolder(home));
}
