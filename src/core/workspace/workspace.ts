import { realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { BridgeError } from '../base/errors.js';
import { expandTilde, type Home } from '../base/home.js';
import { INSTALL_ROOT, LAUNCH_ROOT } from '../base/installation.js';
import { asStored, isWithin, realPath } from '../base/paths.js';

/** The real path of the folder that a client named, or undefined if it is none. */
export function resolveWorkspace(asked: string): string | undefined {
  const named = expandTilde(asked);
  if (!isAbsolute(named)) return undefined;
  const path = asStored(named);
  try {
    return statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** A job that can write the bridge's home or code, or an agent's settings in `also`, could approve itself. */
export function checkWritable(home: Home, workspace: string, also: Record<string, string> = {}): void {
  const guarded = {
    "the bridge's home": home.root,
    "the bridge's installation": INSTALL_ROOT,
    "the bridge's launcher": LAUNCH_ROOT,
    'the Node that runs the bridge': process.execPath,
    ...also,
  };
  for (const [name, folder] of Object.entries(guarded)) {
    if (![folder, realPath(folder)].some((path) => isWithin(workspace, path) || isWithin(path, workspace))) continue;
    const message = `A job may not write in ${workspace}, because it overlaps ${name}.`;
    throw new BridgeError('policy_denied', message, 'Use a project folder of its own as the workspace.');
  }
}
