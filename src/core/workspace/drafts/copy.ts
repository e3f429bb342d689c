import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { allEnded } from '../../base/all-ended.js';
import { type Home, stateFolder } from '../../base/home.js';
import { isWithin, realPath } from '../../base/paths.js';
import { basicEnvironment } from '../../os/environment.js';
import { startRun } from '../../os/run.js';
import { removeSandboxFolder } from '../../os/sandbox/folder.js';
import { poolFolder } from '../changes/layout.js';
import { toRaw } from '../changes/names.js';
import { freeUnusedPacks } from '../changes/packs.js';
import { resolveWorkspace } from '../changes/record.js';
import { type CopyRequest, Filler } from './fill.js';
import { type Copy, locateDraft, readCopy } from './layout.js';
import { secretFinder, toCovers } from './secrets.js';
import { snapshotCopy, surveyForCopy } from './snapshots.js';

const MAX_FLUSH_MS = 5000;

/** Nothing may write to the copy before `storeBase` has succeeded. A copy without its merge base does not count. */
export type OpenedCopy = { copy: Copy; storeBase(): Promise<void> };

/**
 * Copies the workspace for a draft. Once its merge base is stored, a repeat returns the same copy as its jobs left it,
 * which is how a follow-up goes on. One process at a time may call it for a draft. After a failure, discard the copy.
 */
export async function openCopy(home: Home, draft: string, request: CopyRequest): Promise<OpenedCopy> {
  const earlier = readCopy(home, draft);
  return earlier
    ? { copy: recheckOverlays(earlier, request), storeBase: async () => {} }
    : makeCopy(home, draft, request);
}

/** An overlay shows the owner's folder as it is now. Since the last job it may have gone, moved or gained a secret. */
function recheckOverlays(copy: Copy, { protection }: CopyRequest): Copy {
  const findSecrets = secretFinder(protection);
  const hidden: string[] = [];
  const mounts = copy.mounts.filter(({ kind, source }) => {
    if (kind === 'copy') return true;
    if (!existsSync(source) || realPath(source) !== source) return false;
    const isGits = !isWithin(copy.workspace, source) || source.includes('/.git/');
    const covers = isGits ? [] : toCovers(findSecrets(copy.workspace, toRaw(source)));
    hidden.push(...(covers ?? []));
    return covers !== undefined;
  });
  return { ...copy, mounts, hidden };
}

async function makeCopy(home: Home, draft: string, request: CopyRequest): Promise<OpenedCopy> {
  const workspace = resolveWorkspace(request.workspace);
  const places = locateDraft(home, draft);
  stateFolder(home, 'drafts');
  await discardCopy(home, draft);
  mkdirSync(places.base, { recursive: true, mode: 0o700 });
  const survey = await surveyForCopy(places.folder, { workspace });
  const copy = await new Filler({ ...request, workspace }, places, survey.ignored).run();
  const storeBase = async (): Promise<void> => {
    const target = { folder: places.base, pool: poolFolder(home) };
    await allEnded([flushToDisk(places.files), snapshotCopy(target, places.files, survey)]);
    writeFileSync(`${places.facts}.new`, JSON.stringify(copy), { flush: true });
    renameSync(`${places.facts}.new`, places.facts);
  };
  return { copy, storeBase };
}

/**
 * After a power cut, files that never reached the disk would look like the job's edits. One call for the filesystem is
 * far quicker than one for each file. It also covers other programs' files, so the job goes on if it is slow or fails.
 */
async function flushToDisk(folder: string): Promise<void> {
  const launch = { file: 'sync', args: ['-f', folder], env: basicEnvironment() };
  // The kernel cannot interrupt the call, so a late one is left to finish.
  await startRun(launch, 'ignore', AbortSignal.timeout(MAX_FLUSH_MS), 'nothing').then(
    ({ ended }) => ended,
    () => {},
  );
}

/** Frees a draft's copy and merge base, once nothing runs in it. Its jobs' records stay, with their diffs. */
export async function discardCopy(home: Home, draft: string): Promise<void> {
  const { folder, facts } = locateDraft(home, draft);
  if (!existsSync(folder)) return;
  rmSync(facts, { force: true });
  await removeSandboxFolder(folder);
  freeUnusedPacks(poolFolder(home));
}
