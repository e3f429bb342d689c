import { basename, join } from 'node:path';
import { escapeRegExp } from '../../core/base/text/escape-regexp.js';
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
import type { Downloads } from './checksums.js';
import type { SumsList } from './sums-files.js';

const TIES: Record<Tie, string> = {
  'signed-tree': 'the signed tree',
  'signed-sums': 'the signed checksums',
  signature: 'its own signature',
  rebuild: 'a fresh build of the tag',
};

/** What follows the version in the name of a release's forerunner, such as `tool-1.2.0-rc1.zip`. */
const PRERELEASE = /[-._~]?(?:alpha|beta|rc|pre|preview)(?![a-z])/.source;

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

export function requireTies(assets: Asset[], findings: Findings): void {
  const loose = assets.filter(({ tied_by }) => tied_by.length === 0).map(({ name }) => name);
  if (loose.length > 0) {
    const action =
      "Download the signatures too, and move what is no part of the release out of the folder. For this project's package, you can use --rebuild.";
    throw broken(`Nothing ties ${formatSome(loose)} to the signer: no signature or signed checksum covers it.`, action);
  }
  for (const { name, tied_by } of assets) findings.note(`${name}: ${tied_by.map((tie) => TIES[tie]).join(' and ')}.`);
}

/**
 * A signature does not name a tag, so an older release's signed files would pass too. An asset belongs to this tag if
 * its content shows so, as that of the `stamped` ones does, or if it shares a signed list with one that belongs. A
 * version in a name counts only inside a signed list, since anyone can rename a file along with its signature.
 */
export function warnOfStrays(
  tag: string,
  { assets, signedLists }: Downloads,
  stamped: Asset[],
  findings: Findings,
): void {
  const namesVersion = new RegExp(`(?<!\\d\\.?)${escapeRegExp(versionOfTag(tag))}(?!\\.?\\d|${PRERELEASE})`, 'i');
  const showsTag = (asset: Asset): boolean => asset.kind === 'source' || stamped.includes(asset);
  // In a list beside one download, the folder is not part of what was signed.
  const namesTag = ({ statesNames, beside }: SumsList, { name }: Asset): boolean =>
    statesNames && namesVersion.test(beside ? basename(name) : name);
  const listsOfTag = signedLists.filter((list) =>
    assets.some((asset) => list.sums.has(asset.name) && (showsTag(asset) || namesTag(list, asset))),
  );
  const strays = assets.filter((asset) => !showsTag(asset) && !listsOfTag.some(({ sums }) => sums.has(asset.name)));
  if (strays.length === 0) return;
  const names = formatSome(strays.map(({ name }) => name));
  findings.warn(`These are the signer's, but nothing that is signed shows that they belong to ${tag}: ${names}.`);
}
