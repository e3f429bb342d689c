import { accessSync, constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { succeeds } from '../../base/attempt.js';
import { modeOf, type State, typeOf } from './entry.js';
import { ancestorsOf, childOf, onDisk, type RawPath } from './names.js';
import { hashOf, readLive } from './packs.js';

/** The workspace as it is now. Nothing here looks through a symlink. */
export class LiveTree {
  constructor(readonly workspace: string) {}

  locate(path: RawPath): Buffer {
    return onDisk(this.workspace, path);
  }

  /** The outermost parent of `path` that is missing, or is anything but a real folder. */
  brokenParent(path: RawPath): RawPath | undefined {
    return ancestorsOf(path).find((parent) => !this.stat(parent)?.isDirectory());
  }

  /** What is at `path` now. It counts as absent if it has a `brokenParent`. */
  state(path: RawPath): State {
    const stats = this.brokenParent(path) === undefined ? this.stat(path) : undefined;
    if (!stats) return undefined;
    const type = typeOf(stats);
    if (type === 'directory' || type === 'special') return { type, mode: modeOf(stats) };
    return { type, mode: modeOf(stats), content: { hash: hashOf(readLive(this.locate(path), type, stats.size)) } };
  }

  children(folder: RawPath): RawPath[] {
    return readdirSync(this.locate(folder), 'latin1').map((name) => childOf(folder, name));
  }

  isWritable(folder: RawPath): boolean {
    return succeeds(() => accessSync(this.locate(folder), constants.W_OK | constants.X_OK));
  }

  private stat(path: RawPath): Stats | undefined {
    return lstatSync(this.locate(path), { throwIfNoEntry: false });
  }
}
