import { BridgeError } from '../../core/base/errors.js';
import type { Findings } from '../checklist.js';
import type { Content } from '../pgp/verify.js';
import { broken, formatCount, untrusted } from '../refusals.js';
import type { Pin } from '../trust/pins.js';
import { claimedIssuer, formatSigner, type Signature, type Signer, verifySignature } from '../trust/signer.js';

export type SignatureFile = { file: string; data: Content; signatures: Signature[] };

export type Trust = { pins: Pin[]; taggedAt: Date };

const MAX_SIGNATURES = 100;

/**
 * The pinned keys that signed one list or download. Ignores signatures by unknown or untrusted keys. Throws if a pinned
 * key's signature does not match.
 */
export async function findSigners(
  name: string,
  signed: SignatureFile[],
  { pins, taggedAt }: Trust,
  findings: Findings,
): Promise<Signer[]> {
  const claims = signed.flatMap(({ signatures, ...rest }) => signatures.map((signature) => ({ signature, ...rest })));
  if (claims.length > MAX_SIGNATURES) throw broken(`${name} carries more than ${MAX_SIGNATURES} signatures.`);
  const signers = new Map<string, Signer>();
  for (const { signature, data, file } of claims) {
    try {
      const verdict = await verifySignature(signature, { subject: file, content: data, kind: 'file', taggedAt }, pins);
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

export function requireSigners(name: string, count: number, needed: number): void {
  if (count >= needed) return;
  const message = `${name} is signed by ${formatCount(count, 'trusted key')}, and needs ${needed}.`;
  throw untrusted(message, "Download every signature file, and pin each signer's key.");
}
