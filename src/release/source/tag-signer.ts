import type { Findings } from '../checklist.js';
import type { SignedTag } from '../git/tag.js';
import { broken, untrusted } from '../refusals.js';
import type { Pin } from '../trust/pins.js';
import {
  claimedIssuer,
  formatSigner,
  parseDetached,
  type Signature,
  type Signer,
  verifySignature,
} from '../trust/signer.js';

export async function parseTagSignature(tag: SignedTag): Promise<Signature> {
  const [signature, ...more] = await parseDetached(tag.signature, `tag ${tag.name}`);
  if (signature && more.length === 0) return signature;
  throw broken(`Tag ${tag.name} carries ${more.length + 1} signatures, and git allows one.`);
}

export async function verifyTagSigner(
  tag: SignedTag,
  signature: Signature,
  pins: Pin[],
  findings: Findings,
): Promise<Signer> {
  const subject = `tag ${tag.name}`;
  const verdict = await verifySignature(
    signature,
    { subject, content: tag.payload, kind: 'tag', taggedAt: tag.date },
    pins,
  );
  if (!verdict) {
    const claim = `Tag ${tag.name} names ${claimedIssuer(signature)} as its signer`;
    if (pins.length === 0) {
      const action =
        "Give the maintainer's key with --key and --fingerprint, or keep it with `bridge release trust add`.";
      throw untrusted(`${claim}, and no key is pinned.`, action);
    }
    if ('armored' in signature) {
      const action = "If that SSH key is the maintainer's, pin it too. Otherwise do not use this release.";
      throw untrusted(`${claim}, which is not a pinned key.`, action);
    }
    const action = 'If that is a newer subkey, get a fresh copy of the key. Otherwise do not use this release.';
    throw untrusted(`${claim}, which is neither a pinned key nor a known subkey of one.`, action);
  }
  findings.note(formatSigner(verdict.signer));
  for (const warning of verdict.warnings) findings.warn(warning, 'signer_untrusted');
  return verdict.signer;
}
