import { utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { backUp } from '../../src/release/upgrade/backup.js';
import { findOldBackups, findUnusedVersions } from '../../src/release/upgrade/prune.js';
import { scratch } from '../support/scratch.js';

const homeWith = (paths: string[]) => locateHome(scratch(Object.fromEntries(paths.map((path) => [path, '']))));
const names = (folders: string[]) => folders.map((folder) => basename(folder));

describe('what an upgrade removes', () => {
  it('is all but three earlier versions, once the machine has restarted since the last switch', () => {
    const home = homeWith(['versions/selected.json', ...['a', 'b', 'c', 'd', 'killed'].map((v) => `versions/${v}/x`)]);
    const history = ['a', 'b', 'c', 'd'].map((name) => join(home.root, 'versions', name));
    expect(findUnusedVersions(home, history)).toEqual([]);
    utimesSync(join(home.root, 'versions/selected.json'), 0, 0);
    expect(names(findUnusedVersions(home, history))).toEqual(['a', 'killed']);
  });

  it('is all but five backups, and never one that the owner renamed', () => {
    const dated = [1, 2, 3, 4, 5].map((day) => `2020010${day}T000000.000Z-from-1.0.0`);
    const home = homeWith([...dated, '1-keep', 'partial-x'].map((name) => `backups/${name}/x`));
    backUp(home, '2.0.0');
    expect(names(findOldBackups(home))).toEqual([dated[0], 'partial-x']);
  });
});
