import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOXES } from '../../core/agents/drafts/files.js';
import { type Check, check } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import type { Home } from '../../core/base/home.js';
import { realPath } from '../../core/base/paths.js';
import { MIB } from '../../core/base/text/sizes.js';
import { unlessOutOfReach } from '../../core/workspace/changes/entry.js';

const BLOCK_BYTES = 512;

export function sizeCheck(home: Home): Promise<Check> {
  return check('Disk use', () => {
    const counted = new Set<string>();
    const records = measure(join(home.state, 'changes'), counted);
    const copies = ['drafts', SANDBOXES].reduce((sum, name) => sum + measureBelow(join(home.state, name), counted), 0);
    const total = records + copies + measure(realPath(home.root), counted);
    const size = `The home takes ${formatSize(total)}`;
    const drafts =
      copies === 0 ? '' : `. Open drafts take ${formatSize(copies)}, until they are applied, discarded or expire`;
    if (records === 0) return size + drafts;
    const prune = ownerCommand(home, 'jobs', 'prune');
    return `${size}, of which ${formatSize(records)} is records of changes${drafts}. To free ${drafts ? 'the records' : 'those'} of old jobs: ${prune}`;
  });
}

function measureBelow(folder: string, counted: Set<string>): number {
  const names = unlessOutOfReach(() => readdirSync(folder), []);
  return names.reduce((sum, name) => sum + measure(join(folder, name), counted), 0);
}

/** Snapshots share content by hard links, so each file is counted once. Running jobs may delete files meanwhile. */
function measure(path: string, counted: Set<string>): number {
  return unlessOutOfReach(() => {
    const stats = lstatSync(path);
    const identity = `${stats.dev} ${stats.ino}`;
    if (counted.has(identity)) return 0;
    counted.add(identity);
    const names = stats.isDirectory() ? readdirSync(path) : [];
    return names.reduce((sum, name) => sum + measure(join(path, name), counted), stats.blocks * BLOCK_BYTES);
  }, 0);
}

function formatSize(bytes: number): string {
  const mebibytes = bytes / MIB;
  return mebibytes < 1024 ? `${mebibytes.toFixed(1)} MiB` : `${(mebibytes / 1024).toFixed(1)} GiB`;
}
