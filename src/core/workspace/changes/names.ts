import { readdirSync, realpathSync } from 'node:fs';
import { isPlainAscii } from '../../base/text/plain-ascii.js';

/**
 * A path with one character for each byte, because a file name need not be valid UTF-8. Paths inside a workspace are
 * relative to it, and the workspace itself is ''.
 */
export type RawPath = string;

export function toRaw(text: string): RawPath {
  return isPlainAscii(text) ? text : Buffer.from(text).toString('latin1');
}

/** Decodes a path for display and for matching. Bytes that are not UTF-8 become U+FFFD. */
export function toText(path: RawPath): string {
  return isPlainAscii(path) ? path : Buffer.from(path, 'latin1').toString();
}

export function toBytes(raw: RawPath): Buffer {
  return Buffer.from(raw, 'latin1');
}

export function realRaw(path: RawPath): RawPath {
  return realpathSync.native(toBytes(path), 'latin1');
}

/** A symlink to a folder is not a folder. */
export function listFolder(folder: Buffer): { name: RawPath; isFolder: boolean }[] {
  const entries = readdirSync(folder, { encoding: 'buffer', withFileTypes: true });
  return entries.map((entry) => ({ name: entry.name.toString('latin1'), isFolder: entry.isDirectory() }));
}

export function onDisk(workspace: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(workspace)}/${path}`, 'latin1');
}

export function childOf(folder: RawPath, name: RawPath): RawPath {
  return folder ? `${folder}/${name}` : name;
}

export function parentOf(path: RawPath): RawPath {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The folders between the workspace and `path`, outermost first. */
export function ancestorsOf(path: RawPath): RawPath[] {
  const parent = parentOf(path);
  return parent ? [...ancestorsOf(parent), parent] : [];
}

/** Whether a walk reaches `a` before `b`. A walk goes by name, and visits a folder's content right after the folder. */
export function precedes(a: RawPath, b: RawPath): boolean {
  return a !== b && a.replaceAll('/', '\0') < b.replaceAll('/', '\0');
}

/** Quotes a path the way git does. */
export function quoteForGit(path: RawPath): string {
  const escaped = path.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === path ? path : `"${escaped}"`;
}
