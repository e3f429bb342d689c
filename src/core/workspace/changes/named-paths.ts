// Matches the files and folders that the owner names to a diff, an apply or an undo against a job's recorded paths.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { isWithin, realPath } from '../../base/paths.js';
import { ancestorsOf, type RawPath, toText } from './names.js';

export class NamedPaths {
  /** What the owner typed, by its path from the workspace down. The workspace itself is ''. */
  private readonly typed: Map<string, string>;

  /** Each of `given` is absolute, or relative to the workspace. */
  constructor(workspace: string, given: string[]) {
    this.typed = new Map(given.map((path) => [toName(workspace, path), path]));
  }

  /** Whether the owner named this path, or a folder around it. */
  covers(path: RawPath): boolean {
    return namesOf(path).some((name) => this.typed.has(name));
  }

  /** The first name that covers none of `paths`, as the owner typed it. */
  findUnmatched(paths: RawPath[]): string | undefined {
    const known = new Set(paths.flatMap(namesOf));
    return [...this.typed].find(([name]) => !known.has(name))?.[1];
  }
}

/** Names are compared in one Unicode form, since the owner cannot see which form a file's name has. */
function namesOf(path: RawPath): string[] {
  return ['', ...ancestorsOf(path), path].map((name) => toText(name).normalize());
}

/** An absolute path may reach the workspace through a symlink. Its last part is not followed, since it may be a link. */
function toName(workspace: string, given: string): string {
  if (given === '') throw new BridgeError('invalid_argument', 'A path is empty.', 'Name a file or folder, or none.');
  const path = resolve(workspace, given);
  const inside = isWithin(workspace, path) ? path : join(realPath(dirname(path)), basename(path));
  return relative(workspace, inside).normalize();
}
