// A program that runs outside a sandbox gets a shortened PATH, without the folders that a job could have written to.
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { succeeds } from '../base/attempt.js';
import type { Environment } from './environment.js';
import { currentJudge, type Doubt, entryAt, isFile, type Judge, judgeProgram } from './trust.js';

/**
 * Carries the whole PATH, beside a shortened one, to the next process of the bridge. That one needs it for commands
 * that are meant to run project code, such as those inside Codex's sandbox.
 */
export const FULL_PATH_VARIABLE = 'BRIDGE_FULL_PATH';

/** Programs that agents look up themselves. A folder is dropped if one of these in it links to a job's file. */
const LOOKED_UP = ['git', 'rg', 'bwrap', 'node', 'npm', 'python', 'python3', 'sh', 'bash', 'zsh', 'ssh'];

/** An empty PATH would mean the current folder. */
const NO_FOLDER = '/nonexistent';

const RELATIVE: Doubt = {
  reason: 'is relative, so it could lead into a workspace',
  action: 'Take it out of PATH, or write it as an absolute path.',
};

export type IgnoredEntry = Doubt & { entry: string };

/** Every bridge process calls this first, to undo the shortening. Folders added to PATH meanwhile stay in front. */
export function restoreFullPath(): void {
  const full = process.env[FULL_PATH_VARIABLE];
  if (full === undefined) return;
  const known = [NO_FOLDER, ...full.split(delimiter)];
  const added = process.env.PATH?.split(delimiter).filter((entry) => !known.includes(entry)) ?? [];
  process.env.PATH = [...added, full].join(delimiter);
  delete process.env[FULL_PATH_VARIABLE];
}

/** The shortened PATH, and the full one if it differs. `names` are programs to check besides LOOKED_UP. */
export function trustedPath(path: string, names: string[] = [], judge: Judge = currentJudge()): Environment {
  const kept = path.split(delimiter).filter((entry) => !judgeEntry(judge, entry, names));
  const PATH = kept.join(delimiter) || NO_FOLDER;
  return PATH === path ? { PATH } : { PATH, [FULL_PATH_VARIABLE]: path };
}

/** The first program of that name that no job could have written. */
export function findOnPath(name: string, path?: string, judge: Judge = currentJudge()): string | undefined {
  return candidates(name, path).find((file) => !judgeProgram(judge, file));
}

/** Every program of that name, trusted or not. An absolute path is not searched for, only checked. */
export function candidates(name: string, path: string = process.env.PATH ?? ''): string[] {
  const folders = path.split(delimiter).filter((entry) => isAbsolute(entry));
  const files = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  return files.filter(isExecutable);
}

export function ignoredEntries(path: string): IgnoredEntry[] {
  const judge = currentJudge();
  return [...new Set(path.split(delimiter))].flatMap((entry) => {
    const doubt = judgeEntry(judge, entry, []);
    return doubt ? [{ entry, ...doubt }] : [];
  });
}

function judgeEntry(judge: Judge, entry: string, names: string[]): Doubt | undefined {
  if (!isAbsolute(entry)) return RELATIVE;
  const doubt = judge(entry);
  if (doubt) return doubt;
  for (const name of [...LOOKED_UP, ...names]) {
    // A link that leads nowhere counts too, since a job could still supply its target.
    const file = `${entry}/${name}`;
    const inner = entryAt(file) ? judgeProgram(judge, file) : undefined;
    if (inner) return { ...inner, reason: `holds ${name}, which ${inner.reason}` };
  }
  return undefined;
}

export function isExecutable(file: string): boolean {
  return succeeds(() => accessSync(file, constants.X_OK)) && isFile(file);
}
