import { join } from 'node:path';
import { sha256File } from '../../core/os/files/digest.js';
import { compareListings, formatDifference } from '../archive/compare.js';
import { readArchive } from '../archive/read.js';
import type { Findings } from '../checklist.js';
import { withScratchFolder } from '../files.js';
import { versionOfTag } from '../project.js';
import { broken, formatSome } from '../refusals.js';
import type { TaggedSource } from '../source/tagged-source.js';
import type { Package } from './archives.js';
import type { Asset, Tie } from './assets.js';

const TIES: Record<Tie, string> = {
  'signed-tree': 'the signed tree',
  'signed-sums': 'the signed checksums',
  rebuild: 'a fresh build of the tag',
};

/** Builds the tag, which runs its code, and marks each package that matches the build as tied by `rebuild`. */
export async function verifyByRebuilding(source: TaggedSource, packages: Package[], findings: Findings): Promise<void> {
  if (packages.length === 0) return findings.warn('There is no package among the assets, so nothing was rebuilt.');
  const { buildPackage } = await import('../source/package.js');
  await withScratchFolder(async (folder) => {
    const file = join(folder, 'rebuilt.tgz');
    await buildPackage(source, file);
    const sha256 = await sha256File(file);
    for (const { asset, contents } of packages) {
      if (asset.sha256 !== sha256) {
        // Another version of zlib may compress the same files to other bytes.
        const rebuilt = await readArchive(file, source.format);
        // Packers differ in whether they list folders.
        const files = new Map([...contents.listing].filter(([, { kind }]) => kind !== 'folder'));
        const differences = compareListings(rebuilt.listing, files).map(formatDifference);
        if (differences.length > 0) {
          throw broken(`${asset.name} is not what ${source.tag.name} builds to: ${formatSome(differences, 50)}.`);
        }
        findings.warn(`${asset.name} holds the same files as the fresh build, but is packed differently.`);
      }
      asset.tied_by.push('rebuild');
    }
  });
}

export function requireTies(tag: string, assets: Asset[], findings: Findings): void {
  const loose = assets.filter(({ tied_by }) => tied_by.length === 0).map(({ name }) => name);
  if (loose.length > 0) {
    const action = "Download the signature of SHA256SUMS too or, for this project's package, use --rebuild.";
    throw broken(`Nothing ties ${formatSome(loose)} to the signer: anyone can write unsigned checksums.`, action);
  }
  for (const { name, tied_by } of assets) findings.note(`${name}: ${tied_by.map((tie) => TIES[tie]).join(' and ')}.`);

  // SHA256SUMS does not name a tag, so an older release's signed assets would pass too.
  const version = versionOfTag(tag).replace(/\W/g, '\\$&');
  const namesVersion = new RegExp(`(?<!\\d\\.?)${version}(?!\\.?\\d)`);
  if (!assets.some(({ name, kind }) => kind === 'source' || namesVersion.test(name))) {
    findings.warn(`The assets are the signer's, but no name or source archive shows that they belong to ${tag}.`);
  }
}
