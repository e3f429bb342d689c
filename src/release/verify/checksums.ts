import { join, resolve } from 'node:path';
import type { Findings } from '../checklist.js';
import { readSmallFile } from '../files.js';
import { broken, formatCount, formatSome } from '../refusals.js';
import { parseDetached, type Signer } from '../trust/signer.js';
import { type Asset, listAssetFiles } from './assets.js';
import { readAgain, verifyHashes } from './hashes.js';
import { findSigners, requireSigners, type SignatureFile, type Trust } from './signers.js';
import { readSumsLists, SIGNATURE_SUFFIX, type SumsList } from './sums-files.js';

export type ChecksumOptions = Trust & { folder: string; threshold: number; keyFiles: string[] };

export type Downloads = {
  assets: Asset[];
  /** The keys that signed every asset, directly or through a list. */
  signers: Signer[];
  signedLists: SumsList[];
};

type CheckedList = SumsList & { signers: Signer[] };

/** Each asset's name, and the signature files beside it. */
type Layout = Map<string, string[]>;

/** Proves that each download matches every hash and signature published for it, and finds which pinned keys signed. */
export async function verifyChecksums(options: ChecksumOptions, findings: Findings): Promise<Downloads> {
  const { folder } = options;
  const names = listAssetFiles(folder);
  const lists: CheckedList[] = [];
  for (const list of await readSumsLists(folder, names)) {
    const signers = await findSigners(list.name, list.signed, options, findings);
    if (list.signed.length > 0) requireSigners(list.name, signers.length, 1);
    lists.push({ ...list, signers });
  }
  const layout = findAssets(names, lists, options);
  requireCoverage(names, layout, lists, findings);

  const assets: Asset[] = [];
  let common: Signer[] | undefined;
  for (const name of names) {
    const listing = lists.filter(({ sums, files }) => sums.has(name) && !files.includes(name));
    const signatureFiles = layout.get(name);
    if (!signatureFiles && listing.length === 0) continue;
    const sha256 = await verifyHashes(folder, name, listing);
    if (!signatureFiles) continue;
    const asset: Asset = { name, sha256, kind: 'other', tied_by: [] };
    const signers = await tieToSigners(asset, listing, signatureFiles, options, findings);
    common = (common ?? [...signers.values()]).filter(({ fingerprint }) => signers.has(fingerprint));
    assets.push(asset);
  }
  noteLists(lists, assets, findings);
  return { assets, signers: common ?? [], signedLists: lists.filter(({ signers }) => signers.length > 0) };
}

/** Everything in the folder is an asset, except the lists, the signatures and the user's own key files. */
function findAssets(names: string[], lists: CheckedList[], { folder, keyFiles }: ChecksumOptions): Layout {
  const keys = new Set(keyFiles.map((file) => resolve(file)));
  const layout: Layout = new Map();
  // The names are sorted, so a file comes before its signature.
  for (const name of names) {
    if (lists.some(({ files }) => files.includes(name))) continue;
    const listing = lists.filter(({ sums }) => sums.has(name));
    if (keys.has(resolve(folder, name)) && listing.length === 0) continue;
    // What a signed list names needs no other proof. It may be a signature of a kind that we cannot read.
    const isVouched = listing.some(({ signers }) => signers.length > 0);
    const signatureFiles = isVouched ? undefined : layout.get(name.replace(SIGNATURE_SUFFIX, ''));
    if (signatureFiles) signatureFiles.push(name);
    else layout.set(name, []);
  }
  return layout;
}

function requireCoverage(names: string[], layout: Layout, lists: SumsList[], findings: Findings): void {
  const action = 'Move what is no part of the release out of the folder. Do not use what is left unlisted.';
  for (const { name, beside, sums } of lists) {
    if (beside && layout.has(beside) && !sums.has(beside)) throw broken(`${name} does not list ${beside}.`, action);
  }
  // A list for the whole release says what belongs to it. Only a signature can speak for a file that it leaves out.
  const whole = lists.filter(({ beside, sums }) => !beside || !sums.has(beside));
  const isCovered = ([file, signatureFiles]: [string, string[]]): boolean =>
    signatureFiles.length > 0 ||
    lists.some((list) => list.sums.has(file) && (whole.includes(list) || list.signed.length > 0));
  const unlisted = [...layout].filter((entry) => !isCovered(entry)).map(([file]) => file);
  const [main] = whole;
  if (main && unlisted.length > 0) throw broken(`${main.name} does not list ${formatSome(unlisted)}.`, action);

  if (layout.size === 0) {
    const message = lists[0] ? `None of the files in ${lists[0].name} is here.` : 'The folder holds no download.';
    throw broken(message, "Download the release's files into it.");
  }
  const present = new Set(names);
  const absent = new Set(lists.flatMap(({ sums }) => [...sums.keys()].filter((file) => !present.has(file))));
  if (absent.size > 0) findings.warn(`Listed but not here, and so not checked: ${formatSome([...absent])}.`);
}

/** Returns the asset's signers by fingerprint. The threshold holds for each asset, so none borrows another's. */
async function tieToSigners(
  asset: Asset,
  listing: CheckedList[],
  signatureFiles: string[],
  options: ChecksumOptions,
  findings: Findings,
): Promise<Map<string, Signer>> {
  const { folder, threshold } = options;
  const signed: SignatureFile[] = [];
  for (const file of signatureFiles) {
    const signatures = await parseDetached(readSmallFile(join(folder, file), 'evidence_broken'), file);
    signed.push({ file, signatures, data: () => readAgain(folder, asset) });
  }
  const direct = await findSigners(asset.name, signed, options, findings);
  const throughLists = listing.flatMap(({ signers }) => signers);
  if (throughLists.length > 0) asset.tied_by.push('signed-sums');
  if (direct.length > 0) asset.tied_by.push('signature');
  const signers = new Map([...throughLists, ...direct].map((signer) => [signer.fingerprint, signer]));
  requireSigners(asset.name, signers.size, Math.max(threshold, signed.length > 0 ? 1 : 0));
  return signers;
}

function noteLists(lists: CheckedList[], assets: Asset[], findings: Findings): void {
  for (const { name, sums, signers } of lists) {
    findings.note(`${name} matches ${formatCount(assets.filter((asset) => sums.has(asset.name)).length, 'asset')}.`);
    if (signers.length === 0) findings.note('It is unsigned, so it shows only that the download is whole.');
  }
  if (lists.length === 0 && assets.every(({ tied_by }) => tied_by.length === 0)) {
    findings.skip('There are no checksums or signatures among the downloads.');
  }
}
