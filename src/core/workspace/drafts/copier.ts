import {
  constants,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { allEnded } from '../../base/all-ended.js';
import { BridgeError } from '../../base/errors.js';
import { MIB } from '../../base/text/sizes.js';
import { isGone, isUnreadable, typeOf, unlessOutOfReach } from '../changes/entry.js';
import { type RawPath, toBytes, toRaw, toText } from '../changes/names.js';

type Size = { paths: number; bytes: number };

/** The most that is copied for one draft. What lies under an overlay does not count. */
const MAX_COPY: Size = { paths: 500_000, bytes: 4096 * MIB };

/** A smaller folder is copied, since a mount point cannot be removed or renamed. */
const LARGE: Size = { paths: 1000, bytes: 16 * MIB };

/** Node copies files on a few threads. This many are enough to keep those busy. */
const FILES_AT_ONCE = 256;

/** `skip` leaves a path out, and `hollow` copies a folder without its content. */
export type Verdict = 'copy' | 'hollow' | 'skip';

type Item = Pick<Stats, 'mode' | 'mtimeMs'> & { from: RawPath; to: RawPath; type: ReturnType<typeof typeOf> };

/** Lists all that is to be copied before it writes any, so that too much is refused quickly. Paths are absolute. */
export class Copier {
  readonly unreadable: RawPath[] = [];
  private readonly items: Item[] = [];
  private bytes = 0;
  private written = 0;

  /** Adds a file, link or folder, if it is there. Links are not followed, and sockets, pipes and devices are left out. */
  add(from: RawPath, to: RawPath, judge?: (path: RawPath, isFolder: boolean) => Verdict): void {
    this.attempt(from, () => {
      const stats = lstatSync(toBytes(from));
      const type = typeOf(stats);
      const verdict = type === 'special' ? 'skip' : (judge?.(from, type === 'directory') ?? 'copy');
      if (verdict === 'skip') return;
      this.items.push({ from, to, type, mode: stats.mode, mtimeMs: stats.mtimeMs });
      if (type === 'file') this.bytes += stats.size;
      if (this.items.length > MAX_COPY.paths || this.bytes > MAX_COPY.bytes) throw tooMuch();
      if (type !== 'directory' || verdict === 'hollow') return;
      for (const name of readdirSync(toBytes(from), 'latin1')) this.add(`${from}/${name}`, `${to}/${name}`, judge);
    });
  }

  /** Writes what was added since the last call. */
  async write(): Promise<void> {
    const items = this.items.slice(this.written);
    this.written = this.items.length;
    for (const item of items) if (item.type !== 'file') this.attempt(item.from, () => writeFolderOrLink(item));
    const files = items.filter(({ type }) => type === 'file');
    for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
      const batch = files.slice(start, start + FILES_AT_ONCE);
      await allEnded(batch.map((file) => writeFile(file).catch((error: unknown) => this.excuse(file.from, error))));
    }
  }

  private attempt(path: RawPath, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.excuse(path, error);
    }
  }

  /** The owner goes on working meanwhile, so a path may vanish at any moment. */
  private excuse(path: RawPath, error: unknown): void {
    if (isUnreadable(error)) this.unreadable.push(path);
    else if (!isGone(error)) throw error;
  }
}

function writeFolderOrLink({ from, to, type, mode }: Item): void {
  if (type === 'directory') mkdirSync(toBytes(to), { recursive: true, mode: mode | 0o700 });
  else symlinkSync(readlinkSync(toBytes(from), 'buffer'), toBytes(to));
}

async function writeFile({ from, to, mtimeMs }: Item): Promise<void> {
  const target = toBytes(to);
  await copyFile(toBytes(from), target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  // Build tools tell by these times what is up to date.
  utimesSync(target, mtimeMs / 1000, mtimeMs / 1000);
}

/** Whether a folder is worth an overlay, and has a name that can be passed on for one. It stops as soon as it knows. */
export function suitsOverlay(folder: RawPath): boolean {
  if (toRaw(toText(folder)) !== folder) return false;
  const seen: Size = { paths: 0, bytes: 0 };
  const tipsTheScale = (path: RawPath): boolean =>
    unlessOutOfReach(() => {
      const stats = lstatSync(toBytes(path));
      seen.bytes += stats.size;
      if (++seen.paths > LARGE.paths || seen.bytes > LARGE.bytes) return true;
      return (
        stats.isDirectory() && readdirSync(toBytes(path), 'latin1').some((name) => tipsTheScale(`${path}/${name}`))
      );
    }, false);
  return tipsTheScale(folder);
}

function tooMuch(): BridgeError {
  const limit = `${MAX_COPY.bytes / MIB / 1024} GiB or ${MAX_COPY.paths.toLocaleString('en')} files and folders`;
  const action = 'Move large files out, or use a smaller workspace. Where overlays work, ignored folders do not count.';
  return new BridgeError('limit_exceeded', `A draft's copy of this workspace would hold more than ${limit}.`, action);
}
