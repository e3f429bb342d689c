// Builds a job's view of the files, starting from an empty root.
import { existsSync, lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { isWithin, realPath } from '../../base/paths.js';
import { refuseLinks } from './links.js';
import { homeFolder, type Mount, overlayFolder, runFolder, runTarget, type Sandbox, shareOf } from './sandbox.js';
import { canOverlay, checkShare, findChannels } from './shares.js';
import { isSystemPath, ownSettings, SYSTEM_SECRETS, systemPaths } from './system.js';

type Layer = {
  target: string;
  /** The arguments of bubblewrap that come before the target. */
  how: string[];
  /** The real path of the owner's files, if the layer shows any. */
  shows?: string;
  /** Where the job's writes land, if it can write here. */
  writes?: string;
  /** Paths in `shows` that this layer must not show. */
  hides?: string[];
};

/** Creates what the mounts need in the sandbox's folder, checks them, and returns bubblewrap's arguments. */
export function mountArguments(sandbox: Sandbox): string[] {
  const layers = [...systemPaths().map(systemLayer), ...ownLayers(sandbox)];
  for (const mount of outermostFirst([...sandbox.mounts, ...nodeShare(sandbox)])) {
    if (mount.kind === 'share' && !isNeeded(mount, layers)) continue;
    const layer = mountLayer(sandbox, mount);
    refuseTaken(layer.target, layers);
    layers.push(layer);
  }
  const all = outermostFirst([...layers, ...covers(sandbox, layers)]);
  for (const [index, { target }] of all.entries()) refuseLinksTo(target, all.slice(0, index));
  for (const { source } of sandbox.mounts) refuseLinksFrom(source, layers);

  // These live in memory, which a job could otherwise fill. They are sealed last, when they have their mount points.
  const inMemory = ['/', '/dev', ...all.filter(({ how }) => how[0] === '--tmpfs').map(({ target }) => target)];
  return [
    // Root can write the kernel's settings without any capability.
    ...['--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys', '--dev', '/dev'],
    ...all.flatMap(({ how, target }) => [...how, target]),
    ...inMemory.flatMap((target) => ['--remount-ro', target]),
  ];
}

function systemLayer(target: string): Layer {
  const shows = realPath(target);
  const staysLink = lstatSync(target).isSymbolicLink() && isSystemPath(shows);
  return staysLink ? { target, how: ['--symlink', shows] } : { target, how: ['--ro-bind', shows], shows };
}

function ownLayers(sandbox: Sandbox): Layer[] {
  const { folder, home } = sandbox;
  const settings = Object.entries(ownSettings(home)).map(([name, text]): Layer => {
    const file = join(makeFolder(folder, 'etc'), name);
    writeFileSync(file, text);
    return { target: `/etc/${name}`, how: ['--ro-bind', file] };
  });
  return [
    ...settings,
    { target: runTarget(sandbox), how: ['--ro-bind', makeFolder(runFolder(sandbox))] },
    writable(makeFolder(homeFolder(sandbox)), home),
    writable(makeFolder(folder, 'tmp'), '/tmp'),
    writable(makeFolder(folder, 'var-tmp'), '/var/tmp'),
    writable(makeFolder(folder, 'shm'), '/dev/shm'),
  ];
}

/** The forwarder runs on the Node that runs the bridge. */
function nodeShare({ mounts }: Sandbox): Mount[] {
  const node = process.execPath;
  return mounts.some(({ target }) => isWithin(target, node)) ? [] : [shareOf(node)];
}

function mountLayer(sandbox: Sandbox, { kind, source, target }: Mount): Layer {
  if (kind === 'copy') return writable(source, target);
  const { folder, home, support } = sandbox;
  const shows = realPath(source);
  if (kind === 'overlay') {
    refuseLinks(dirname(source), basename(source), source);
    const own = overlayFolder(sandbox, target);
    const [writes, work] = [makeFolder(own, 'upper'), makeFolder(own, 'work')];
    return { target, shows, writes, how: ['--overlay-src', shows, '--overlay', writes, work] };
  }
  checkShare(source, home);
  if (support.overlays && canOverlay(shows, folder)) {
    // A read-only overlay needs two layers.
    return {
      target,
      shows,
      how: ['--overlay-src', makeFolder(folder, 'empty'), '--overlay-src', shows, '--ro-overlay'],
    };
  }
  return { target, shows, how: ['--ro-bind', shows], hides: findChannels(shows) };
}

function writable(source: string, target: string): Layer {
  return { target, how: ['--bind', source], writes: source };
}

/** A share is not needed if it is missing, or if the same files show there already. */
function isNeeded({ source, target }: Mount, layers: Layer[]): boolean {
  const outer = layerAt(target, layers);
  const shown = outer?.shows && join(outer.shows, relative(outer.target, target));
  return existsSync(source) && !(shown && realPath(shown) === realPath(source));
}

function refuseTaken(target: string, layers: Layer[]): void {
  if (target !== '/' && !layers.some((layer) => layer.target === target)) return;
  const message = `A job cannot work in ${target}, since the sandbox puts something else there.`;
  throw new BridgeError('policy_denied', message, 'Choose a folder inside it.');
}

/** An empty folder or file for each place where a hidden path would show. */
function covers(sandbox: Sandbox, layers: Layer[]): Layer[] {
  // What the job has its own version of must not show under another name either.
  const replaced = sandbox.mounts.filter(({ kind }) => kind === 'copy').map(({ target }) => target);
  const hidden = [...sandbox.hidden, ...SYSTEM_SECRETS, ...replaced, sandbox.home, sandbox.folder].map(realPath);
  const emptyFile = join(sandbox.folder, 'empty-file');
  writeFileSync(emptyFile, '');
  const made: Layer[] = [];
  for (const layer of layers) {
    const { shows, hides = [] } = layer;
    if (!shows) continue;
    for (const path of [...hidden, ...hides].filter((path) => isWithin(shows, path) && existsSync(path)).sort()) {
      const target = join(layer.target, relative(shows, path));
      if (layerAt(target, [...layers, ...made]) !== layer) continue;
      made.push({ target, how: statSync(path).isDirectory() ? ['--tmpfs'] : ['--ro-bind', emptyFile] });
    }
  }
  return made;
}

/** Before 0.12, bubblewrap follows a link out of the sandbox while it makes a mount point. */
function refuseLinksTo(target: string, earlier: Layer[]): void {
  const outer = layerAt(target, earlier);
  if (!outer) return;
  for (const root of [outer.writes, outer.shows]) if (root) refuseLinks(root, relative(outer.target, target), target);
}

/** A source that lies where a job can write may since have become a link to anything of the owner's. */
function refuseLinksFrom(source: string, layers: Layer[]): void {
  for (const { writes } of layers) {
    if (writes && isWithin(writes, source)) refuseLinks(writes, relative(writes, source), source);
  }
}

/** The layer that a job sees at a path. */
function layerAt(path: string, layers: Layer[]): Layer | undefined {
  return outermostFirst(layers.filter(({ target }) => isWithin(target, path))).at(-1);
}

function outermostFirst<T extends { target: string }>(items: T[]): T[] {
  return items.toSorted((one, other) => one.target.length - other.target.length);
}

function makeFolder(...parts: string[]): string {
  const folder = join(...parts);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
