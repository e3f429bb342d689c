// A write job may start in a folder that holds other workspaces. The innermost grant decides for each of them.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { isWritableUnder, listGrants } from '../../workspace/grants.js';
import type { InnerFolders } from './job.js';

/** Codex takes a path with one of these characters for a pattern, and it can only deny a pattern. */
const PATTERN = /[*?[\]]/;

/** The folders below a write job's own that need a rule of their own in Codex's sandbox. */
export function innerFolders(bridge: Bridge, workspace: string): InnerFolders {
  const grants = listGrants(bridge, 'codex');
  const isWritable = (path: string): boolean => isWritableUnder(grants, path);
  const inside = grants.map(({ path }) => path).filter((path) => path !== workspace && isWithin(workspace, path));
  const turns = inside.filter((path) => existsSync(path) && isWritable(path) !== isWritable(dirname(path)));
  for (const path of turns.filter((turn) => !isWritable(turn))) checkEnforceable(bridge, path);

  // A folder with a rule is a mount point, which cannot be renamed. So each one on the way gets a rule too, or a job
  // could move it aside and put files of its own at the read-only path.
  const wayTo = (path: string): string[] => (path === workspace ? [] : [...wayTo(dirname(path)), path]);
  const ruled = turns.filter((path) => !PATTERN.test(path)).flatMap(wayTo);
  return Object.fromEntries(ruled.map((path) => [path, isWritable(path) ? 'write' : 'read']));
}

function checkEnforceable({ config }: Bridge, path: string): void {
  if (config.codex.hide_protected_paths && !PATTERN.test(path)) return;
  const reason = PATTERN.test(path) ? 'its path has one of * ? [ ]' : 'codex.hide_protected_paths is off';
  const message = `Codex cannot be kept from writing in the read-only workspace ${path}, since ${reason}.`;
  throw new BridgeError('policy_denied', message, 'Start the job in a folder that does not hold it, or as a draft.');
}
