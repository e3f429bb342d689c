// Where the reading tools look: a workspace, or the copy of it that a job works in.
import { isAbsolute, join, relative } from 'node:path';
import type { DraftJob } from '../../../core/agents/drafts/job.js';
import { draftGrants, permitReading } from '../../../core/agents/drafts/policy.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { asStored, holdsUserHome, isWithin } from '../../../core/base/paths.js';
import { isLive } from '../../../core/jobs/job.js';
import {
  type Held,
  parseRelativePath,
  protectedPath,
  type Root,
  rethrowAccessError,
  withBeneath,
  withRoot,
} from '../../../core/os/files/beneath.js';
import { locateDraft, readCopy } from '../../../core/workspace/drafts/layout.js';
import { grantFor } from '../../../core/workspace/grants.js';
import { protectionOf } from '../../../core/workspace/owner-protection.js';
import { compileProtection } from '../../../core/workspace/protection.js';

export type Place = {
  /** The real path of the owner's folder. A copy's files are judged as if they lay there. */
  workspace: string;
  root: Root;
  isDraft: boolean;
  /** Folders that the job sees through an overlay. The copy has only an empty mount point for each. */
  overlaid: string[];
  /** Whether a path, from the workspace down, is protected. */
  hides(path: string, isFolder: boolean): boolean;
  /** Whether a real path lies in one of the protected folders. */
  isPrivate(path: string): boolean;
  deadline: AbortSignal;
};

const READING_MS = 20_000;

/** The grant is checked for a draft too, so a folder that the owner has withdrawn cannot be read through its copies. */
export function permitPlace(bridge: Bridge, asked: string | null, job?: DraftJob): { workspace: string; top: string } {
  const { workspace, grant } = job
    ? permitReading(bridge, job.workspace, grantFor(draftGrants(bridge), job.workspace)?.modes[0])
    : permitReading(bridge, asked);
  if (job && asked !== null && permitReading(bridge, asked, grant.modes[0]).workspace !== workspace) {
    throw new BridgeError('invalid_argument', 'That job belongs to another workspace.', 'Leave workspace out.');
  }
  if (holdsUserHome(workspace)) {
    throw new BridgeError('policy_denied', "That folder holds the owner's whole home.", "Name a project's folder.");
  }
  return { workspace, top: grant.path };
}

export function withPlace<T>(
  bridge: Bridge,
  asked: string | null,
  job: DraftJob | undefined,
  use: (place: Place) => Promise<T>,
): Promise<T> {
  const { workspace, top } = permitPlace(bridge, asked, job);
  const protection = protectionOf(bridge, job?.spec.protection);
  const isProtected = compileProtection(protection);
  // Judged from the granted folder down, or naming `secrets` as the workspace would uncover `secrets/db.json`.
  const hides: Place['hides'] = (path, isFolder) => isProtected(top, relative(top, join(workspace, path)), isFolder);
  const isPrivate: Place['isPrivate'] = (path) => protection.paths.some((folder) => isWithin(folder, path));
  if (hides('', true)) throw protectedPath();
  const { folder, overlaid } = job ? copyOf(bridge, job) : { folder: workspace, overlaid: [] };
  return withRoot(folder, (root) => {
    if (!job && root.realPath !== workspace) {
      throw new BridgeError('conflict', 'The workspace was moved while it was opened.', 'Call again.');
    }
    const deadline = AbortSignal.timeout(READING_MS);
    return use({ workspace, root, isDraft: Boolean(job), overlaid, hides, isPrivate, deadline });
  });
}

/** A client's path, from the workspace down. Agents report absolute paths, so one inside the workspace is taken too. */
export function pathIn({ workspace, root }: Place, asked: string | null): string {
  const written = asked ?? '';
  const inside = isAbsolute(written) && isWithin(workspace, written) ? written.slice(workspace.length + 1) : written;
  return relative(root.realPath, asStored(join(root.realPath, ...parseRelativePath(inside))));
}

/** Keeps `path` open while `use` runs. */
export async function withVisible<T>(place: Place, path: string, use: (held: Held) => Promise<T>): Promise<T> {
  if (place.hides(path, true)) throw protectedPath();
  if (place.overlaid.some((folder) => isWithin(`/${folder}`, `/${path}`))) {
    const message = "The path lies in a large ignored folder, which is not in the draft's copy.";
    const action = "Leave job_id out to read the owner's version, or ask the agent in a follow_up.";
    throw new BridgeError('unavailable', message, action);
  }
  // Some names hide a file but not a folder. The answer must not tell whether such a file exists.
  const hiddenAsFile = path !== '' && place.hides(path, false);
  let isFolder = false;
  return withBeneath(place.root, path, (held) => {
    isFolder = held.stats.isDirectory();
    if (hiddenAsFile && !isFolder) throw protectedPath();
    return use(held);
  }).catch((cause: unknown) => rethrowAccessError(hiddenAsFile && !isFolder ? protectedPath() : cause));
}

/** For a path that was found and not asked for. It may be protected, or have gone or become a link since. */
export function unlessRefused<T>(attempt: Promise<T>): Promise<T | undefined> {
  return attempt.catch((cause: unknown) => {
    if (cause instanceof BridgeError) return undefined;
    throw cause;
  });
}

function copyOf({ home }: Bridge, job: DraftJob): { folder: string; overlaid: string[] } {
  const copy = readCopy(home, job.sessionId);
  if (copy) {
    const inside = copy.mounts.filter(({ kind, target }) => kind === 'overlay' && isWithin(copy.workspace, target));
    const overlaid = inside.map(({ target }) => relative(copy.workspace, target));
    return { folder: locateDraft(home, job.sessionId).files, overlaid };
  }
  if (isLive(job)) throw new BridgeError('busy', 'The job has no copy yet.', 'Call again once it is running.');
  const action = 'Leave job_id out to read the workspace. job_get still has what the job reported.';
  throw new BridgeError('not_found', 'That job has no copy any more.', action);
}
