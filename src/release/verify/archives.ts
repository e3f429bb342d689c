import { join } from 'node:path';
import {
  countShared,
  type Difference,
  filesOf,
  findWrapper,
  formatDifference,
  groupDifferences,
  unwrap,
} from '../archive/compare.js';
import { type ArchiveName, parseArchiveName, READABLE_FORMATS } from '../archive/formats.js';
import type { ArchiveContents } from '../archive/listing.js';
import { readArchive } from '../archive/read.js';
import type { Findings } from '../checklist.js';
import { FILE_MANIFEST, STAMP_FILE, versionOfTag } from '../project.js';
import { broken, formatCount, formatSome } from '../refusals.js';
import type { TaggedSource } from '../source/tagged-source.js';
import { type Allowances, findAllowed } from './allowances.js';
import type { Asset } from './assets.js';
import { reportMismatch } from './mismatch.js';

/** An npm package among the assets, with the few files that say what it is. */
export type Package = { asset: Asset; contents: ArchiveContents };

export type ArchiveOptions = Allowances & { folder: string; assets: Asset[]; built: string[] };

const PACKAGE_FILES = ['package.json', STAMP_FILE, FILE_MANIFEST].map((path) => `package/${path}`);

/** Compares each source archive with the signed tree, and returns the npm packages for the later steps. */
export async function verifyArchives(
  source: TaggedSource,
  options: ArchiveOptions,
  findings: Findings,
): Promise<Package[]> {
  const { folder, assets, built } = options;
  const packages: Package[] = [];
  for (const asset of assets) {
    const archive = parseArchiveName(asset.name);
    if (!archive || built.includes(asset.name)) continue;
    // Compare a source archive even if it is signed: a maintainer can sign files that the tree lacks.
    const mustBeSource = asset.tied_by.length === 0 || isNamedAsSource(archive.stem, source);
    if (archive.format === 'unreadable') {
      reportUnreadable(asset, archive, mustBeSource, findings);
      continue;
    }
    const contents = await readArchive(join(folder, asset.name), source.format, PACKAGE_FILES);
    if (isPackage(asset, contents)) {
      asset.kind = 'package';
      packages.push({ asset, contents });
    } else {
      await compareIfSource(source, { asset, contents, mustBeSource }, options, findings);
    }
  }
  if (assets.some(({ kind }) => kind === 'source')) noteLimits(source, findings);
  else findings.skip(`Taken as built, and not compared with the tree: ${formatSome(assets.map(({ name }) => name))}.`);
  return packages;
}

/** Everything must lie in `package`, or one added file would spare a source archive its comparison. */
function isPackage({ name }: Asset, { listing }: ArchiveContents): boolean {
  const isInside = (path: string): boolean => path.split('/', 1)[0] === 'package';
  return name.endsWith('.tgz') && listing.has('package/package.json') && [...listing.keys()].every(isInside);
}

function reportUnreadable({ name }: Asset, { suffix }: ArchiveName, mustBeSource: boolean, findings: Findings): void {
  const message = `${name} was not compared with the tree: ${suffix} cannot be read, only ${READABLE_FORMATS}.`;
  if (mustBeSource) throw broken(message, 'Download the source in another format. If it is no source, use --built.');
  findings.warn(message);
}

async function compareIfSource(
  source: TaggedSource,
  { asset, contents, mustBeSource }: Package & { mustBeSource: boolean },
  options: ArchiveOptions,
  findings: Findings,
): Promise<void> {
  const { tree } = source;
  const wrapper = findWrapper(contents.listing, tree);
  const listing = unwrap(contents.listing, wrapper);
  const holdsLittle = countShared(listing, tree) * 2 < filesOf(tree).length;
  if (!mustBeSource && holdsLittle) {
    return findings.note(`${asset.name} holds little of the tree, and counts as a built file.`);
  }

  asset.kind = 'source';
  const { faults: found, excused } = await source.compare(listing);
  // Anyone could have added a file to an archive that nobody signed, or left one out. And with wide enough globs, a
  // signed archive of another project would pass for this one's.
  const mayDiffer = found.length > 0 && asset.tied_by.length > 0 && !holdsLittle;
  const allowed = mayDiffer ? findAllowed(found, { tree, listing }, options) : new Set<Difference>();
  const faults = found.filter((fault) => !allowed.has(fault));
  const mismatch = { asset, folder: options.folder, wrapper, faults, holdsLittle };
  if (faults.length > 0) throw reportMismatch(source, mismatch, findings);

  if (allowed.size === 0) {
    asset.tied_by.push('signed-tree');
    findings.note(`${asset.name} equals the signed tree (${formatCount(filesOf(listing).length, 'file')}).`);
  } else {
    findings.note(`${asset.name} shares ${formatCount(countShared(listing, tree), 'file')} with the signed tree.`);
  }
  for (const [change, paths] of groupDifferences([...allowed])) {
    findings.warn(`--allow-${change} accepted ${paths.length} ${change} in ${asset.name}: ${paths.join(', ')}.`);
  }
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
