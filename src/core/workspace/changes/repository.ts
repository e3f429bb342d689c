// Repositories are read as plain files, because a job may have left anything in one, and git would wait for ever on a FIFO.
import { lstatSync, type Stats, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { modeOf, unlessOutOfReach } from './entry.js';
import { MAX_FILE_BYTES } from './limits.js';
import { listFolder, type RawPath, realRaw, toBytes } from './names.js';
import { hashOf } from './packs.js';
import { readPieces } from './streams.js';

/** Absolute paths. A linked worktree keeps its HEAD and index in `own`, and shares `common` with the main worktree. */
export type Repository = { top: RawPath; own: RawPath; common: RawPath };

/** A value for each part of a repository that matters to its owner, by the part's path below `.git`. */
export type RepositoryState = Record<RawPath, string>;

const COMMON_PARTS = ['config', 'hooks', 'info', 'logs/refs/stash', 'reftable/tables.list', 'shallow'];
const OWN_PARTS = ['HEAD', 'MERGE_HEAD', 'commondir', 'config.worktree', 'rebase-apply', 'rebase-merge', 'sequencer'];

/** The repository whose working files start at `top`. Undefined if git would reject its `.git`, such as an empty one. */
export function openRepository(top: RawPath): Repository | undefined {
  const link = /^gitdir: ([^\0\r\n]+)/.exec(readLinked(join(top, '.git')))?.[1];
  const own = resolve(top, link ?? '.git');
  const common = resolve(own, /^[^\0\r\n]*/.exec(readLinked(join(own, 'commondir')))?.[0] ?? '');
  const isReal =
    /^(ref:|[\da-f]{40})/.test(readLinked(join(own, 'HEAD'))) &&
    ['objects', 'refs'].every((name) => statOf(join(common, name))?.isDirectory()) &&
    [join(common, 'config'), join(own, 'index')].every((file) => statOf(file)?.isFile() ?? true);
  return isReal ? { top, own, common } : undefined;
}

/**
 * A `.git` that came in an archive, or from a job that worked in place, can point at any repository on the machine. One
 * that lies elsewhere must name `top` as its working tree, as that of a worktree or a submodule does. `worktree` is its
 * setting `core.worktree`.
 */
export function belongsToTop({ top, own, common }: Repository, worktree: RawPath | undefined): boolean {
  const real = (path: RawPath): RawPath => unlessOutOfReach(() => realRaw(path), path);
  if (isWithin(top, real(own))) return isWithin(top, real(join(common, 'objects')));
  const dotGit = readLinked(join(own, 'gitdir')).trimEnd();
  const named = dotGit ? dirname(dotGit) : worktree;
  return named !== undefined && real(resolve(real(own), named)) === top;
}

export function readState({ own, common }: Repository): RepositoryState {
  const state: RepositoryState = {};
  for (const [, id = '', ref = ''] of readLinked(join(common, 'packed-refs')).matchAll(/^(\w+) (refs\/.+)$/gm)) {
    state[ref] = id;
  }
  // A ref in a file of its own outranks the packed one.
  for (const ref of filesAt(common, 'refs')) state[ref] = readLinked(join(common, ref)).trim();
  for (const [folder, names] of [
    [common, COMMON_PARTS],
    [own, OWN_PARTS],
  ] as const) {
    for (const name of names.flatMap((part) => filesAt(folder, part))) state[name] = digestOf(join(folder, name));
  }
  // Objects are named after their content, so their names tell whether history was added or lost.
  state.objects = hashOf([toBytes(filesAt(common, 'objects').sort().join('\0'))]);
  return state;
}

/** The bytes of a regular file within the size limit. Anything else, a symlink included, reads as empty. */
export function readPlain(file: RawPath): string {
  return unlessOutOfReach(() => {
    const stats = lstatSync(toBytes(file));
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return '';
    return Array.from(readPieces(toBytes(file), 0, stats.size), (bytes) => bytes.toString('latin1')).join('');
  }, '');
}

/** As `readPlain`, but follows a symlink, as git does for some files. */
export function readLinked(file: RawPath): string {
  return unlessOutOfReach(() => readPlain(realRaw(file)), '');
}

/** `path` if it is a file, or every file below it. Links are not followed, or a job could have us list any folder. */
function filesAt(root: RawPath, path: RawPath): RawPath[] {
  const place = toBytes(join(root, path));
  return unlessOutOfReach(() => {
    if (!lstatSync(place).isDirectory()) return [path];
    return listFolder(place).flatMap(({ name, isFolder }) =>
      isFolder ? filesAt(root, `${path}/${name}`) : `${path}/${name}`,
    );
  }, []);
}

/** The digest includes the permissions, which decide whether a hook runs, and the target of a link. */
function digestOf(file: RawPath): string {
  const target = unlessOutOfReach(() => realRaw(file), undefined);
  const stats = statOf(file);
  if (!target || !stats) return '';
  return hashOf([toBytes(`${target}\0${modeOf(stats)} ${stats.isFile() && stats.size}\0${readPlain(target)}`)]);
}

function statOf(file: RawPath): Stats | undefined {
  return unlessOutOfReach(() => statSync(toBytes(file)), undefined);
}
