// A draft has two folders: its copy, and its sandbox's, whose private home holds the conversation.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import type { Home } from '../../base/home.js';
import { realPath } from '../../base/paths.js';
import { removeSandboxFolder } from '../../os/sandbox/folder.js';
import { homeFolder } from '../../os/sandbox/sandbox.js';
import { discardCopy } from '../../workspace/drafts/copy.js';

export const SANDBOXES = 'sandboxes';

export function sandboxFolder(home: Home, draft: string): string {
  return join(realPath(home.state), SANDBOXES, draft);
}

export function attachmentsFolder(sandboxFolder: string): string {
  return join(sandboxFolder, 'attachments');
}

/** Whether the draft's sandbox folder holds nothing but attachments, which means that no job has run there. */
export function holdsOnlyAttachments(home: Home, draft: string): boolean {
  const folder = sandboxFolder(home, draft);
  return attempt(() => readdirSync(folder))?.every((name) => join(folder, name) === attachmentsFolder(folder)) ?? false;
}

/** Frees all but the private home and the attachments, so that a follow-up has the conversation and a fresh copy. */
export async function keepOnlyConversation(home: Home, draft: string): Promise<void> {
  await discardCopy(home, draft);
  const folder = sandboxFolder(home, draft);
  const paths = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const kept = [homeFolder({ folder }), attachmentsFolder(folder)];
  await Promise.all(paths.filter((path) => !kept.includes(path)).map(removeSandboxFolder));
}

/** Frees all of a draft's disk but its jobs' records. Call it only while none of its jobs is live. It can be repeated. */
export async function freeDraft(home: Home, draft: string): Promise<void> {
  await discardCopy(home, draft);
  await removeSandboxFolder(sandboxFolder(home, draft));
}
