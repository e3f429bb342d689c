import { broken } from '../refusals.js';
import type { Repository } from './repository.js';

/** A tag and the commit that it names. */
export type TaggedCommit = { name: string; id: string; commit: string };

/** `payload` is what the signature covers. It stays bytes, since a message may be in any encoding. */
export type SignedTag = TaggedCommit & { payload: Buffer; signature: Buffer };

const HEADER = /^object ([0-9a-f]{40}|[0-9a-f]{64})\ntype (\w+)\ntag ([^\n]*)\n/;
const SIGNATURE_START = /(?<=\n)-----BEGIN (PGP SIGNATURE|SSH SIGNATURE|SIGNED MESSAGE)-----/g;
const ASK_FOR_SIGNED = 'A release needs a tag made with `git tag --sign` and an OpenPGP key.';

/** Checks that the tag is signed, under this name, and points at a commit. The signature is verified later. */
export async function readSignedTag(repository: Repository, name: string, id: string): Promise<SignedTag> {
  const { type, body } = await repository.readObject(id);
  if (type !== 'tag') throw broken(`Tag ${name} is a lightweight tag, which carries no signature.`, ASK_FOR_SIGNED);

  const [, commit, , signedName] = HEADER.exec(body.toString()) ?? [];
  if (!commit) throw broken(`Tag ${name} is not a well-formed tag object.`);
  const start = findSignature(name, body);
  if (signedName !== name) {
    throw broken(`Tag ${name} was signed as ${signedName}.`, `Fetch the tag again, or verify ${signedName}.`);
  }
  const target = await repository.readObject(commit);
  if (target.type !== 'commit') {
    throw broken(`Tag ${name} points at a ${target.type}, not at a commit.`, 'Verify a tag that names the commit.');
  }
  return { name, id, commit, payload: body.subarray(0, start), signature: body.subarray(start) };
}

/** A message may quote a signature, so the last block is the real one. */
function findSignature(name: string, body: Buffer): number {
  const block = [...body.toString('latin1').matchAll(SIGNATURE_START)].at(-1);
  if (!block) throw broken(`Tag ${name} is not signed.`, ASK_FOR_SIGNED);
  if (block[1] === 'PGP SIGNATURE') return block.index;
  const scheme = block[1] === 'SSH SIGNATURE' ? 'SSH' : 'X.509';
  throw broken(`Tag ${name} has an ${scheme} signature, which is not OpenPGP.`, ASK_FOR_SIGNED);
}
