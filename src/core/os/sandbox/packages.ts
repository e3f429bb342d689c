// Go and Cargo keep a project's packages in the owner's home, where a job cannot see them. Those caches also hold the
// private code of other projects. So a job gets copies of the downloads that its workspace's lock files name, and no more.
import { constants, existsSync, lstatSync, readdirSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import { isWithin, realPath } from '../../base/paths.js';
import { digString } from '../../base/text/json.js';
import { MIB } from '../../base/text/sizes.js';
import { readFound, walkFiles } from '../files/walk.js';
import { loadFormat } from './formats.js';
import { makeHomeFolder } from './home.js';
import { cargoHome, goSettingsFile } from './registries.js';
import { homeFolder, type Sandbox } from './sandbox.js';
import { readText } from './settings.js';

type Cache = {
  lockFiles: string[];
  /** The owner's folder. */
  locate(): string | Promise<string>;
  /** Where the tool looks in a job's home. */
  target: string;
  /** The paths below `folder` that a lock file asks for. Some may not exist. */
  filesFor(lock: string, folder: string): string[];
};

export type PackageRequest = {
  workspace: string;
  /** Nothing at or below these is copied. */
  hidden: string[];
  maxBytes?: number;
};

const CACHES: Cache[] = [
  { lockFiles: ['go.sum', 'go.work.sum'], locate: goDownloads, target: 'go/pkg/mod/cache/download', filesFor: goFiles },
  {
    lockFiles: ['Cargo.lock'],
    locate: () => join(cargoHome(), 'registry'),
    target: '.cargo/registry',
    filesFor: crateFiles,
  },
];

const MAX_BYTES = 1024 * MIB;
/** Deep enough for `services/api/go.sum`. Every job of an owner who has one of the caches waits for this search. */
const MAX_LOCK_DEPTH = 2;
const NOT_SEARCHED = /^(\..*|node_modules|vendor|target)$/;

/** Call it before the first job of a sandbox. What is missing or does not fit is left for the job to download. */
export async function carryPackages(sandbox: Pick<Sandbox, 'folder'>, request: PackageRequest): Promise<void> {
  const hidden = request.hidden.map((path) => realPath(path));
  let room = request.maxBytes ?? MAX_BYTES;
  for (const { lockFiles, locate, target, filesFor } of CACHES) {
    const folder = realPath(await locate());
    if (!existsSync(folder)) continue;
    for (const path of new Set(readLocks(request.workspace, lockFiles).flatMap((lock) => filesFor(lock, folder)))) {
      const source = join(folder, path);
      const stats = attempt(() => lstatSync(source));
      // Anyone may have written the lock file, so a name with `..` in it must not lead out of the cache.
      if (!stats?.isFile() || path.split('/').includes('..') || stats.size > room) continue;
      if (hidden.some((secret) => isWithin(secret, source))) continue;
      room -= stats.size;
      const copy = join(makeHomeFolder(homeFolder(sandbox), join(target, dirname(path))), basename(path));
      // The owner's own tool may be cleaning its cache just now.
      await copyFile(source, copy, constants.COPYFILE_FICLONE).catch(() => {});
    }
  }
}

function readLocks(workspace: string, names: string[]): string[] {
  const skips = (path: string, isFolder: boolean): boolean =>
    isFolder
      ? path.split('/').length > MAX_LOCK_DEPTH || NOT_SEARCHED.test(basename(path))
      : !names.includes(basename(path));
  return Array.from(walkFiles(workspace, skips), (file) => readFound(file)?.toString() ?? '');
}

async function goDownloads(): Promise<string> {
  const saved = (await loadFormat('ini')).parse(readText(goSettingsFile()));
  const setting = (name: string): string | undefined => process.env[name] || digString(saved, name);
  const goPath = setting('GOPATH')?.split(delimiter)[0] || join(homedir(), 'go');
  return join(setting('GOMODCACHE') || join(goPath, 'pkg/mod'), 'cache/download');
}

/** A line that ends its version with `/go.mod` asks only for the module's list of requirements. */
function goFiles(lock: string): string[] {
  // Go writes a capital letter so, for filesystems that ignore case.
  const onDisk = (text = ''): string => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  return [...lock.matchAll(/^(\S+) ([^\s/]+)(\/go\.mod)? /gm)].flatMap(([, name, version, listOnly]) => {
    const kinds = listOnly ? ['mod', 'info'] : ['mod', 'info', 'zip', 'ziphash'];
    return kinds.map((kind) => `${onDisk(name)}/@v/${onDisk(version)}.${kind}`);
  });
}

/** Cargo stays offline only if it also has each crate's entry of the index. A registry's folder is named by a hash. */
function crateFiles(lock: string, folder: string): string[] {
  const crates = [
    ...lock.matchAll(/^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"\r?\nsource = "(?:registry|sparse)\+/gm),
  ];
  return (attempt(() => readdirSync(join(folder, 'index'))) ?? []).flatMap((registry) => {
    const files = crates.flatMap(([, name = '', version]) => [
      `index/${registry}/.cache/${indexPath(name.toLowerCase())}`,
      `cache/${registry}/${name}-${version}.crate`,
    ]);
    return files.some((path) => existsSync(join(folder, path))) ? [`index/${registry}/config.json`, ...files] : [];
  });
}

function indexPath(name: string): string {
  if (name.length < 3) return `${name.length}/${name}`;
  return name.length === 3 ? `3/${name[0]}/${name}` : `${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`;
}
