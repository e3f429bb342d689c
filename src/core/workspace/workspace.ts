import { realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { attempt } from '../base/attempt.js';
import { expandTilde } from '../base/home.js';
import { asStored } from '../base/paths.js';

/** The real path of the folder that a client named, or undefined unless it gave the absolute path of an existing one. */
export function resolveWorkspace(asked: string): string | undefined {
  const named = expandTilde(asked);
  if (!isAbsolute(named)) return undefined;
  const path = asStored(named);
  return attempt(() => (statSync(path).isDirectory() ? realpathSync.native(path) : undefined));
}
