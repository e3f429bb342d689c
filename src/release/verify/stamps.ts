import { digString, parseJson } from '../../core/base/text/json.js';
import { sha256 } from '../../core/base/text/sha256.js';
import { filesOf } from '../archive/compare.js';
import type { Findings } from '../checklist.js';
import { FILE_MANIFEST, PROJECT_NAME, STAMP_FILE, TOOL_CONTRACT_FILE, versionOfTag } from '../project.js';
import { broken, formatSome } from '../refusals.js';
import { parsePackageIdentity, type TaggedSource } from '../source/tagged-source.js';
import type { Package } from './archives.js';
import type { Asset } from './assets.js';

/** Where hermes-mcp-bridge commits its provenance, as Python constants. */
const LEGACY_STAMP = 'version_info.py';

/** Checks what the source and the packages say about themselves against the tag. Returns the packages that agree. */
export async function verifyStamps(source: TaggedSource, packages: Package[], findings: Findings): Promise<Asset[]> {
  const legacy = (await source.readFile(LEGACY_STAMP))?.toString() ?? '';
  const hasLegacyStamp = legacy.includes('EMBEDDED_SOURCE_REVISION');
  if (hasLegacyStamp) await verifyLegacyStamp(source, legacy, findings);

  const project = await source.readIdentity();
  const isOurs = project.name === PROJECT_NAME;
  if (isOurs) {
    requireEqual('package.json', 'version', project.version, versionOfTag(source.tag.name));
    findings.note(`package.json names version ${project.version}.`);
  }
  const matched: Asset[] = [];
  for (const found of packages) {
    const { name, version } = parsePackageIdentity(found.contents.kept.get('package/package.json'));
    if (isOurs) requireEqual(found.asset.name, 'package', name, PROJECT_NAME);
    if (!name || name !== project.name) continue;
    requireEqual(found.asset.name, 'version', version, isOurs ? project.version : versionIn(source.tag.name, version));
    if (isOurs) await verifyBuildStamp(source, found, findings);
    else findings.note(`${found.asset.name} names version ${version}.`);
    matched.push(found.asset);
  }
  if (!hasLegacyStamp && !isOurs && matched.length === 0) findings.skip('The release embeds no provenance.');
  return matched;
}

/** The version that the tag names. Allows for other projects' tag styles, such as `tool@1.2.0`. */
function versionIn(tag: string, version: string | undefined): string | undefined {
  return version && tag.endsWith(version) && !/[\d.]$/.test(tag.slice(0, -version.length))
    ? version
    : versionOfTag(tag);
}

async function verifyBuildStamp(source: TaggedSource, { asset, contents }: Package, findings: Findings): Promise<void> {
  const { name: tag, commit } = source.tag;
  const stamp = parseJson(contents.kept.get(`package/${STAMP_FILE}`)?.toString() ?? '');
  const contract = await source.readFile(TOOL_CONTRACT_FILE);
  const digest = contract && sha256(contract);
  requireEqual(asset.name, 'version', digString(stamp, 'version'), versionOfTag(tag));
  requireEqual(asset.name, 'release', digString(stamp, 'release'), tag);
  requireEqual(asset.name, 'commit', digString(stamp, 'revision'), commit);
  requireEqual(asset.name, 'tool contract', digString(stamp, 'tool_contract_digest'), digest);

  // The manifests must match the tree: they include the keys that the installed copy will trust from then on.
  const altered = filesOf(source.tree).filter(
    (path) =>
      path.startsWith('manifests/') && contents.listing.get(`package/${path}`)?.id !== source.tree.get(path)?.id,
  );
  if (altered.length > 0) throw broken(`${asset.name} does not hold the tag's ${formatSome(altered)}.`);

  findings.note(`${asset.name} is stamped ${tag}, commit ${commit}, tool contract ${digest ?? 'none'}.`);
  const manifest = contents.kept.get(`package/${FILE_MANIFEST}`);
  if (manifest) findings.note(`Its file manifest is ${sha256(manifest)}.`);
}

/** A tracked file cannot hold the id of its own commit, so this stamp names an ancestor of the tagged commit. */
async function verifyLegacyStamp({ repository, tag }: TaggedSource, text: string, findings: Findings): Promise<void> {
  const constant = (name: string): string | undefined => new RegExp(`^${name} *= *["'](.*?)["']`, 'm').exec(text)?.[1];
  requireEqual(LEGACY_STAMP, 'version', constant('BRIDGE_VERSION'), versionOfTag(tag.name));
  requireEqual(LEGACY_STAMP, 'release', constant('RELEASE_IDENTIFIER'), tag.name);
  const input = constant('EMBEDDED_SOURCE_REVISION') ?? '';
  if (!/^[0-9a-f]{40,64}$/.test(input)) return findings.warn(`${LEGACY_STAMP} names no build input.`);

  if ((await repository.run(['merge-base', '--is-ancestor', input, tag.commit])).exitCode === 0) {
    return findings.note(`${LEGACY_STAMP} is stamped ${tag.name}, and its build input ${input} is an ancestor.`);
  }
  if ((await repository.text(['rev-parse', '--is-shallow-repository'])) === 'true') {
    return findings.warn(`The clone is too shallow to place build input ${input}; run \`git fetch --unshallow\`.`);
  }
  throw broken(`${LEGACY_STAMP} names build input ${input}, which is not an ancestor of ${tag.name}.`);
}

function requireEqual(subject: string, field: string, actual?: string, expected?: string): void {
  if (actual !== expected) {
    throw broken(`${subject} names ${field} ${actual ?? 'none'}, but the tag's is ${expected ?? 'none'}.`);
  }
}
