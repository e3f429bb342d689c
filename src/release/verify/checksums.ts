import { join, resolve } from 'node:path';
import { BridgeError } from '../../core/base/errors.js';
import { sha256File } from '../../core/os/files/digest.js';
import type { Findings } from '../checklist.js';
import { broken, formatCount, formatSome, untrusted } from '../refusals.js';
import type { Pin } from '../trust/pins.js';
import { claimedIssuer, formatSigner, type Signer, verifySignature } from '../trust/signer.js';
import { type Asset, listAssetFiles } from './assets.js';
import { readSumsFiles, type SumsFiles } from './sums-files.js';

export type ChecksumOptions = { folder: string; pins: Pin[]; threshold: number; keyFiles: string[] };

const MAX_SIGNATURES = 100;

/** Proves that the folder holds just what SHA256SUMS lists, and finds which pinned keys signed that list. */
export async function verifyChecksums(
  { folder, pins, threshold, keyFiles }: ChecksumOptions,
  findings: Findings,
): Promise<{ assets: Asset[]; signers: Signer[] }> {
  const names = listAssetFiles(folder);
  const list = await readSumsFiles(folder, names);
  const signers = await findSigners(list, pins, findings);
  requireThreshold(list, signers, threshold);

  // Ignore a --key file that was saved beside the downloads, since it is not part of the release.
  const keys = new Set(keyFiles.map((file) => resolve(file)));
  const isOwnKey = (name: string): boolean => keys.has(resolve(folder, name)) && !list.sums.has(name);
  const present = names.filter((name) => !list.files.includes(name) && !isOwnKey(name));
  requireCoverage(list, present, findings);

  const assets: Asset[] = [];
  for (const name of present) {
    const sha256 = await sha256File(join(folder, name));
    const listed = list.sums.get(name);
    if (sha256 !== listed) throw broken(`${name} has SHA-256 ${sha256}, but ${list.name} lists ${listed}.`);
    assets.push({ name, sha256, kind: 'other', tied_by: signers.length > 0 ? ['signed-sums'] : [] });
  }
  findings.note(`${list.name} matches ${formatCount(assets.length, 'asset')}.`);
  if (signers.length === 0) findings.note('It is unsigned, so it shows only that the download is whole.');
  return { assets, signers };
}

function requireCoverage({ name, sums, files }: SumsFiles, present: string[], findings: Findings): void {
  const unlisted = present.filter((file) => !sums.has(file));
  if (unlisted.length > 0) {
    const action = 'Move what is no part of the release out of the folder. Do not use what is left unlisted.';
    throw broken(`${name} does not list ${formatSome(unlisted)}.`, action);
  }
  const absent = [...sums.keys()].filter((file) => !present.includes(file) && !files.includes(file));
  if (present.length === 0)
    throw broken(`None of the files in ${name} is here.`, 'Download them into the same folder.');
  if (absent.length > 0) findings.warn(`Listed but not here, and so not checked: ${formatSome(absent)}.`);
}

/** Ignores signatures by unknown or untrusted keys. Throws if a pinned key's signature does not match. */
async function findSigners({ signed }: SumsFiles, pins: Pin[], findings: Findings): Promise<Signer[]> {
  const claims = signed.flatMap(({ signatures, ...rest }) => signatures.map((signature) => ({ signature, ...rest })));
  if (claims.length > MAX_SIGNATURES) throw broken(`The checksums carry more than ${MAX_SIGNATURES} signatures.`);
  const signers = new Map<string, Signer>();
  for (const { signature, data, file } of claims) {
    try {
      const verdict = await verifySignature(signature, data, pins, file);
      if (!verdict) findings.note(`${file}: ${claimedIssuer(signature)} is not pinned, and does not count.`);
      else if (!signers.has(verdict.signer.fingerprint)) {
        signers.set(verdict.signer.fingerprint, verdict.signer);
        findings.note(`${file}: ${formatSigner(verdict.signer)}`);
        for (const warning of verdict.warnings) findings.warn(warning, 'signer_untrusted');
      }
    } catch (error) {
      if (!(error instanceof BridgeError) || error.code !== 'signer_untrusted') throw error;
      findings.warn(`A signature in ${file} does not count. ${error.message}`, 'signer_untrusted');
    }
  }
  return [...signers.values()];
}

function requireThreshold({ name, signed }: SumsFiles, signers: Signer[], threshold: number): void {
  const needed = Math.max(threshold, signed.length > 0 ? 1 : 0);
  if (signers.length >= needed) return;
  const message = `${name} is signed by ${formatCount(signers.length, 'trusted key')}, and needs ${needed}.`;
  throw untrusted(message, "Download every signature file, and pin each signer's key.");
}
