// A symlink points to each workspace's latest snapshot, so that the next one can reuse its unchanged files. That only
// saves work: no harm is done if two jobs race to set the link, or if its snapshot is pruned.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { attempt } from '../../base/attempt.js';
import { type Home, stateFolder } from '../../base/home.js';
import { realPath } from '../../base/paths.js';
import { ENTRIES_FILE, openSnapshot, REPOSITORIES_FILE, type Snapshot } from './manifest.js';
import { hashOf } from './packs.js';

export function findLatest(home: Home, workspace: string): Snapshot | undefined {
  return attempt(() => openSnapshot(realpathSync(linkFor(home, workspace))));
}

export function setLatest(home: Home, { workspace, folder }: Snapshot): void {
  const previous = findLatest(home, workspace);
  if (previous?.folder === realPath(folder) || !existsSync(join(folder, ENTRIES_FILE))) return;
  const link = linkFor(home, workspace);
  const draft = `${link}.${randomUUID()}`;
  symlinkSync(relative(dirname(link), folder), draft);
  renameSync(draft, link);
  if (previous) trimSpent(previous);
}

/** Deletes a snapshot's lists of paths and refs once its job has a report. Undo needs only the report and the packs. */
export function trimSpent({ folder }: Snapshot): void {
  if (!existsSync(join(dirname(folder), 'report'))) return;
  for (const name of [ENTRIES_FILE, REPOSITORIES_FILE]) rmSync(join(folder, name), { force: true });
}

export function forgetDeadLinks(home: Home): void {
  const folder = stateFolder(home, 'changes', 'latest');
  for (const link of readdirSync(folder).map((name) => join(folder, name))) {
    if (!existsSync(link)) rmSync(link, { force: true });
  }
}

function linkFor(home: Home, workspace: string): string {
  return join(stateFolder(home, 'changes', 'latest'), hashOf([Buffer.from(workspace)]));
}
