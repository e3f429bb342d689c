import { join } from 'node:path';
import { countShared, filesOf, formatDifference, unwrap } from '../archive/compare.js';
import type { ArchiveContents } from '../archive/listing.js';
import { ARCHIVE_SUFFIX, readArchive } from '../archive/read.js';
import type { Findings } from '../checklist.js';
import { FILE_MANIFEST, STAMP_FILE, versionOfTag } from '../project.js';
import { formatCount, formatSome } from '../refusals.js';
import type { TaggedSource } from '../source/tagged-source.js';
import type { Asset } from './assets.js';

/** An npm package among the assets, with the few files that say what it is. */
export type Package = { asset: Asset; contents: ArchiveContents };

const PACKAGE_FILES = ['package.json', STAMP_FILE, FILE_MANIFEST].map((path) => `package/${path}`);
const UNREADABLE_SUFFIX = /\.(tar\.(xz|bz2|zst|lz)|txz|tbz2?|7z)$/i;

/** Compares each source archive with the signed tree, and returns the npm packages for the later steps. */
export async function verifyArchives(
  source: TaggedSource,
  { folder, assets, built }: { folder: string; assets: Asset[]; built: string[] },
  findings: Findings,
): Promise<Package[]> {
  const packages: Package[] = [];
  for (const asset of assets.filter(({ name }) => !built.includes(name))) {
    if (UNREADABLE_SUFFIX.test(asset.name) && isNamedAsSource(asset.name.replace(UNREADABLE_SUFFIX, ''), source)) {
      findings.warn(`${asset.name} was not compared with the tree: only ZIP, tar and tar.gz can be read.`);
    }
    if (!ARCHIVE_SUFFIX.test(asset.name)) continue;
    const contents = await readArchive(join(folder, asset.name), source.format, PACKAGE_FILES);
    if (asset.name.endsWith('.tgz') && contents.listing.has('package/package.json')) {
      asset.kind = 'package';
      packages.push({ asset, contents });
    } else {
      await compareIfSource(source, asset, contents, findings);
    }
  }
  if (assets.some(({ kind }) => kind === 'source')) noteLimits(source, findings);
  else findings.skip('There is no source archive among the assets.');
  return packages;
}

async function compareIfSource(
  source: TaggedSource,
  asset: Asset,
  contents: ArchiveContents,
  findings: Findings,
): Promise<void> {
  const listing = unwrap(contents.listing, source.tree);
  // Compare a source archive even if its checksum is signed: a maintainer can sign files that the tree lacks.
  const isSource =
    asset.tied_by.length === 0 ||
    isNamedAsSource(asset.name.replace(ARCHIVE_SUFFIX, ''), source) ||
    countShared(listing, source.tree) * 2 >= filesOf(source.tree).length;
  if (!isSource) return findings.note(`${asset.name} holds little of the tree, and counts as a built file.`);

  asset.kind = 'source';
  const excused = await source.verifyCopy(asset.name, listing);
  asset.tied_by.push('signed-tree');
  findings.note(`${asset.name} equals the signed tree (${formatCount(filesOf(listing).length, 'file')}).`);
  if (excused.length > 0) {
    findings.note(`As the tree's .gitattributes direct: ${formatSome(excused.map(formatDifference), 50)}.`);
  }
  if (/^[0-9a-f]{40,64}$/.test(contents.comment) && contents.comment !== source.tag.commit) {
    findings.warn(`${asset.name} says that it was made from another commit, ${contents.comment}.`);
  }
}

/** True for names like `tool-1.2.0` and `tool-src`, and false for `tool-1.2.0-linux-x64`. */
function isNamedAsSource(stem: string, { tag }: TaggedSource): boolean {
  return stem.endsWith(versionOfTag(tag.name)) || /(^|[-_.])(src|sources?)$/i.test(stem);
}

function noteLimits({ tree }: TaggedSource, findings: Findings): void {
  const submodules = [...tree].filter(([, { kind }]) => kind === 'submodule').map(([path]) => path);
  if (submodules.length > 0) findings.warn(`Submodules are not covered: ${formatSome(submodules)}.`);
  const garbled = [...tree.keys()].filter((path) => path.includes('\uFFFD'));
  if (garbled.length > 0) findings.warn(`Names that are not UTF-8 are compared loosely: ${formatSome(garbled)}.`);
}
