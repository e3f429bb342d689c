// Which files a job could have written, and so must not be run outside a sandbox. `start.ts` applies this to every
// program, so it holds for the whole process and no caller has to pass anything.
import { closeSync, lstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { attempt } from '../base/attempt.js';
import { ownerCommand } from '../base/config/owner-command.js';
import { BridgeError } from '../base/errors.js';
import type { Home } from '../base/home.js';
import { ownPlaces } from '../base/installation.js';
import { isWithin, realPath } from '../base/paths.js';
import { readEntries, writtenFolderOf } from './written-folders.js';

/** Why a path is not trusted, as the end of a sentence, and what the owner can do about it. */
export type Doubt = { reason: string; action: string };

/** Says why an absolute path is not trusted, or returns undefined if it is. */
export type Judge = (path: string) => Doubt | undefined;

/** Linux's own limits. */
const MAX_LINKS = 40;
const SHEBANG_BYTES = 256;

let guarded: { home: Home; writableNow: () => string[] } | undefined;

/** From now on, distrust programs in the home's recorded written folders, and in those that `writableNow` returns. */
export function guardPrograms(home: Home, writableNow: () => string[] = () => []): void {
  guarded = { home, writableNow };
}

/** The folders that the settings open for writing, as far as this process knows. */
export function guardedFolders(): string[] {
  return guarded?.writableNow() ?? [];
}

/** Get a new judge for each launch, since the settings and the list of written folders change. */
export function currentJudge(): Judge {
  if (!guarded) return () => undefined;
  const { home } = guarded;
  const writable = guardedFolders();
  const entries = readEntries(home);
  if (writable.length + entries.length === 0) return () => undefined;
  // No job may write to these, even where a configured folder holds them.
  const own = Object.values(ownPlaces(home)).map(realPath);

  const judgePlace = (place: string): Doubt | undefined => {
    if (own.some((folder) => isWithin(folder, place))) return undefined;
    const open = writable.find((folder) => isWithin(folder, place));
    if (open) {
      const action = `The owner can use a copy outside ${open}, or allow writing only in narrower folders.`;
      return { reason: `leads into ${open}, where jobs or clients may write`, action };
    }
    const written = writtenFolderOf(entries, place);
    if (!written) return undefined;
    const action = `The owner can check that folder, then run: ${ownerCommand(home, 'workspace', 'trust', written)}`;
    return { reason: `leads into ${written}, where a job or a client was allowed to write`, action };
  };
  return (path) => placesOf(path).map(judgePlace).find(Boolean);
}

/** As `judge`, and also for the interpreter that a script names by its path. */
export function judgeProgram(judge: Judge, file: string): Doubt | undefined {
  const doubt = judge(file);
  if (doubt) return doubt;
  const inner = shebangOf(file)
    .filter((word) => isAbsolute(word))
    .map(judge)
    .find(Boolean);
  return inner && { ...inner, reason: `has an interpreter that ${inner.reason}` };
}

export function refusal(file: string, { reason, action }: Doubt): BridgeError {
  return new BridgeError('policy_denied', `${file} is not run, because it ${reason}.`, action);
}

/** The words of a script's first line, such as `/usr/bin/env` and `node`. */
export function shebangOf(file: string): string[] {
  if (!isFile(file)) return [];
  const start = Buffer.alloc(SHEBANG_BYTES);
  try {
    const descriptor = openSync(file, 'r');
    try {
      const text = start.toString('utf8', 0, readSync(descriptor, start));
      return /^#!([^\n]*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // An interpreter could not read it either.
    return [];
  }
}

export function isFile(path: string): boolean {
  return entryAt(realPath(path))?.isFile() ?? false;
}

/**
 * The location of each symlink in a path, and its final target. The target alone is not enough: a virtual environment's
 * `python` leads to /usr/bin, until a job points it elsewhere.
 */
function placesOf(path: string): string[] {
  const links: string[] = [];
  const names = path.split('/');
  let here = '/';
  for (let name = names.shift(); name !== undefined && links.length <= MAX_LINKS; name = names.shift()) {
    here = join(here, name);
    if (!entryAt(here)?.isSymbolicLink()) continue;
    const target = readlinkSync(here);
    links.push(here);
    here = isAbsolute(target) ? '/' : dirname(here);
    names.unshift(...target.split('/'));
  }
  return [...links, here];
}

/** Undefined if nothing can be seen there. A link is not followed. */
export function entryAt(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}
