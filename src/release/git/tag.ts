import { broken } from '../refusals.js';
import type { Repository } from './repository.js';

/** A tag and the commit that it names. */
export type TaggedCommit = { name: string; id: string; commit: string };

/** `payload` is what the signature covers. It stays bytes, since a message may be in any encoding. */
export type SignedTag = TaggedCommit & {
  payload: Buffer;
  signature: Buffer;
  /** The date that the tagger gave, or the present if there is none. */
  date: Date;
  /** True if an OpenTimestamps block follows the signature. */
  timestamped: boolean;
};

const HEADER = /^object ([0-9a-f]{40}|[0-9a-f]{64})\ntype (\w+)\ntag ([^\n]*)\n/;
const SIGNATURE_START = /(?<=\n)-----BEGIN (PGP SIGNATURE|SSH SIGNATURE|SIGNED MESSAGE)-----/g;
const TAGGER_DATE = /^(?:[^\n]*\n){3}tagger [^\n]*> (\d{1,11}) [+-]\d+\n/;
const TIMESTAMP_START = '-----BEGIN OPENTIMESTAMPS GIT TIMESTAMP-----\n';
/** As its client writes it: format 1 in base64 lines of 64. Shorter lines could spell out unsigned prose. */
const TIMESTAMP_REST =
  /^\n(?=AQ)(?:[A-Za-z0-9+/]{64}\n)*[A-Za-z0-9+/]{1,64}={0,2}\n-----END OPENTIMESTAMPS GIT TIMESTAMP-----\n?$/;
const ASK_FOR_SIGNED = 'A release needs a tag made with `git tag --sign` and an OpenPGP or SSH key.';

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
  const payload = body.subarray(0, start);
  const seconds = TAGGER_DATE.exec(payload.toString('latin1'))?.[1];
  const date = seconds ? new Date(Number(seconds) * 1000) : new Date();
  return { name, id, commit, payload, date, ...splitTimestamp(body.subarray(start)) };
}

/** Takes one timestamp off the end. Any other text stays with the signature, whose parser refuses it. */
function splitTimestamp(trailer: Buffer): Pick<SignedTag, 'signature' | 'timestamped'> {
  const at = trailer.indexOf(`\n${TIMESTAMP_START}`) + 1;
  const timestamped = at > 0 && TIMESTAMP_REST.test(trailer.toString('latin1', at + TIMESTAMP_START.length));
  return { signature: timestamped ? trailer.subarray(0, at) : trailer, timestamped };
}

/** A message may quote a signature, so the last block is the real one. */
function findSignature(name: string, body: Buffer): number {
  const block = [...body.toString('latin1').matchAll(SIGNATURE_START)].at(-1);
  if (!block) throw broken(`Tag ${name} is not signed.`, ASK_FOR_SIGNED);
  if (block[1] !== 'SIGNED MESSAGE') return block.index;
  throw broken(`Tag ${name} has an X.509 signature, which is unsupported.`, ASK_FOR_SIGNED);
}
