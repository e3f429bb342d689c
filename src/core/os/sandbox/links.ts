import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError, systemCode } from '../../base/errors.js';

/** Refuses a path that leads through a link. The check holds only while no job runs that can write to `root`. */
export function refuseLinks(root: string, below: string, shownAs: string): void {
  let path = root;
  for (const part of below.split('/').filter(Boolean)) {
    path = join(path, part);
    if (isLink(path)) {
      const message = `The sandbox cannot be set up: ${shownAs} leads through a link, which an earlier job may have made.`;
      throw new BridgeError('policy_denied', message, 'Start a new job instead of a follow-up.');
    }
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch (error) {
    if (systemCode(error) === 'ENOENT' || systemCode(error) === 'ENOTDIR') return false;
    throw error;
  }
}
