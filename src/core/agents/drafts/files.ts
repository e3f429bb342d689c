// A draft has two folders: its copy, and its sandbox's, whose private home holds the conversation.
import { join } from 'node:path';
import type { Home } from '../../base/home.js';
import { realPath } from '../../base/paths.js';
import { removeSandboxFolder } from '../../os/sandbox/folder.js';
import { discardCopy } from '../../workspace/drafts/copy.js';

export const SANDBOXES = 'sandboxes';

export function sandboxFolder(home: Home, draft: string): string {
  return join(realPath(home.state), SANDBOXES, draft);
}

/** Frees all of a draft's disk but its jobs' records. Call it only while none of its jobs is live. It can be repeated. */
export async function freeDraft(home: Home, draft: string): Promise<void> {
  await discardCopy(home, draft);
  await removeSandboxFolder(sandboxFolder(home, draft));
}
