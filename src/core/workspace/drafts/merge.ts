import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { basicEnvironment } from '../../os/environment.js';
import { gitLaunch } from '../../os/git.js';
import { runProgram } from '../../os/run.js';
import { sameState } from '../changes/entry.js';
import { MAX_FILE_BYTES } from '../changes/limits.js';
import { toBytes } from '../changes/names.js';
import { inMemory, isBinary, type Version } from './version.js';

/** Undefined stands for an absent path. */
export type Sides = Record<'base' | 'owner' | 'draft', Version | undefined>;

/** A draft cannot make a file writable by everyone, or have it run as another user. */
const GRANTABLE = 0o775;

/** What the path should become. `scratch` is a folder of our own. */
export async function mergeVersions(sides: Sides, scratch: string): Promise<Version | undefined | 'conflict'> {
  const { base, owner, draft } = sides;
  if (sameState(base, draft) || sameState(owner, draft)) return owner;
  if (!owner || !draft || owner.type !== draft.type) {
    // A copy's folders are made under the umask, so their modes may differ from the owner's without any edit.
    const isUnedited = sameState(owner, base) || (owner?.type === 'directory' && base?.type === 'directory');
    return isUnedited ? draft && { ...draft, mode: newMode(draft) } : 'conflict';
  }
  const mode = base?.type === draft.type ? mergeModes(base.mode, owner.mode, draft.mode) : owner.mode;
  if (sameContent(base, draft) || sameContent(owner, draft)) return { ...owner, mode };
  if (sameContent(base, owner)) return { ...draft, mode };
  if (base?.type !== 'file' || draft.type !== 'file') return 'conflict';
  const merged = await mergeText(base.read(), owner.read(), draft.read(), scratch);
  return merged ? inMemory({ type: 'file', mode }, merged) : 'conflict';
}

function sameContent(one: Version | undefined, other: Version): boolean {
  return one?.type === other.type && one.content?.hash === other.content?.hash;
}

function newMode({ type, mode }: Version): number {
  if (type === 'symlink') return mode;
  return (mode & GRANTABLE) | (type === 'directory' ? 0o700 : 0o400);
}

/** Each bit that the draft flipped is the draft's, and the rest stay the owner's. */
function mergeModes(base: number, owner: number, draft: number): number {
  const flipped = base ^ draft;
  return (owner & ~flipped) | (draft & flipped & GRANTABLE);
}

async function mergeText(base: Buffer, owner: Buffer, draft: Buffer, scratch: string): Promise<Buffer | undefined> {
  if ([base, owner, draft].some((bytes) => isBinary(bytes) || bytes.length > MAX_FILE_BYTES)) return undefined;
  for (const [name, bytes] of Object.entries(alignLineEnds({ base, owner, draft })))
    writeFileSync(join(scratch, name), bytes);
  // With no repository and no settings, no merge driver can be named.
  const env = { PATH: basicEnvironment().PATH ?? '', GIT_DIR: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const git = gitLaunch(['merge-file', '--stdout', 'owner', 'base', 'draft'], {}, env);
  const options = { cwd: scratch, env: git.env, timeoutMs: 120_000, maxBytes: 4 * MAX_FILE_BYTES };
  const { exitCode, stdout } = await runProgram(git.file, git.args, options);
  // Up to 127, the exit code counts the conflicts.
  if (exitCode !== null && exitCode <= 127) return exitCode === 0 ? stdout : undefined;
  throw new BridgeError('unavailable', 'git merge-file failed.', 'Check that the disk has room and git is up to date.');
}

/** Where the owner's whole file has other line ends than the base, every line would clash. The owner's are kept. */
function alignLineEnds(texts: Record<keyof Sides, Buffer>): Record<keyof Sides, Buffer> {
  const [base, owner] = [lineEndOf(texts.base), lineEndOf(texts.owner)];
  if (!base || !owner || base === owner) return texts;
  return { ...texts, base: withLineEnds(texts.base, owner), draft: withLineEnds(texts.draft, owner) };
}

/** Undefined for a text with both kinds, or with none. */
function lineEndOf(bytes: Buffer): string | undefined {
  const ends = new Set(bytes.toString('latin1').match(/\r?\n/g));
  return ends.size === 1 ? [...ends][0] : undefined;
}

export function withLineEnds(bytes: Buffer, end: string): Buffer {
  return toBytes(bytes.toString('latin1').replace(/\r?\n/g, end));
}
