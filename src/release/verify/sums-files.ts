// Finds the lists of checksums among a release's files, with the signatures that belong to each.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readSmallFile } from '../files.js';
import { isClearsigned, parseClearsigned } from '../pgp/signatures.js';
import { broken } from '../refusals.js';
import { parseDetached, type Signature } from '../trust/signer.js';
import { hasBareHash, parseSums, type Sums } from './sums-format.js';

/** Signatures, not yet checked, the file that holds them and the text that they claim to cover. */
type SignedText = { file: string; data: Buffer; signatures: Signature[] };

export type SumsList = {
  name: string;
  sums: Sums;
  /** The files that state or sign this list. */
  files: string[];
  signed: SignedText[];
  /** The download that a file such as `tool.zip.sha256` is named after. */
  beside?: string;
  /** False for a hash alone. A signature of it then says nothing about the download's name. */
  statesNames: boolean;
};

type Group = { files: string[]; beside?: string };

export const SIGNATURE_SUFFIX = /\.(asc|sig|sign|gpg)$/i;

const LIST_STEM = /SHA(?:256|512)SUMS?|SHASUMS(?:256|512)|(?:[^/]*[-_.])?checksums/.source;
const LIST_NAME = new RegExp(`^(${LIST_STEM})(\\.txt)?$`, 'i');
/** Co-signers may each send a file of their own, such as SHA256SUMS.alice.asc. */
const COSIGNED_NAME = new RegExp(`^(${LIST_STEM})\\.[^/]+$`, 'i');
const BESIDE_NAME = /^(.+)\.sha(256|512)(sums?)?(\.txt)?$/i;
const MAIN_LIST = 'sha256sums';

export async function readSumsLists(folder: string, names: string[]): Promise<SumsList[]> {
  const lists: SumsList[] = [];
  // Whatever a signed list names is an ordinary download, even if its name looks like that of another list.
  const vouched = new Set<string>();
  for (const group of findGroups(names)) {
    if (group.files.every((file) => vouched.has(file))) continue;
    const list = await readGroup(folder, group);
    lists.push(list);
    if (list.signed.length > 0) for (const name of list.sums.keys()) vouched.add(name);
  }
  return lists;
}

/** SHA256SUMS comes first, and the files beside single downloads last. In a group, signatures come last. */
function findGroups(names: string[]): Group[] {
  const groups = new Map<string, Group>();
  const isSignature = (name: string): number => Number(SIGNATURE_SUFFIX.test(name));
  for (const name of names.toSorted((a, b) => isSignature(a) - isSignature(b))) {
    const base = name.replace(SIGNATURE_SUFFIX, '');
    const beside = BESIDE_NAME.exec(base)?.[1];
    const mayBeCosigned = base !== name && !names.includes(base);
    const stem = (LIST_NAME.exec(base) ?? (mayBeCosigned ? COSIGNED_NAME.exec(base) : null))?.[1];
    const key = beside ? base : stem?.toLowerCase().replace(/^shasums(\d+)$/, 'sha$1sums');
    if (key) groups.set(key, { beside, files: [...(groups.get(key)?.files ?? []), name] });
  }
  const rank = ([key, { beside }]: [string, Group]): number => (beside ? 2 : Number(key !== MAIN_LIST));
  return [...groups].sort((a, b) => rank(a) - rank(b)).map(([, group]) => group);
}

async function readGroup(folder: string, { files, beside }: Group): Promise<SumsList> {
  const copies: { name: string; text: Buffer }[] = [];
  const signed: SignedText[] = [];
  let plain: Buffer | undefined;
  for (const file of files) {
    const bytes = readSmallFile(join(folder, file), 'evidence_broken');
    if (isClearsigned(bytes)) {
      const message = await parseClearsigned(bytes, file);
      signed.push({ ...message, file });
      copies.push({ name: file, text: message.data });
    } else if (!SIGNATURE_SUFFIX.test(file)) {
      plain ??= bytes;
      copies.push({ name: file, text: bytes });
    } else if (plain) {
      signed.push({ data: plain, signatures: await parseDetached(bytes, file), file });
    } else {
      throw broken(`${file} has no plain list beside it to sign.`, 'Download the checksums into the same folder.');
    }
  }

  const parsed = copies.map(({ name, text }) => ({ name, sums: parseSums(text, name, beside) }));
  // The loop has thrown unless the first file was a list.
  const first = parsed[0] as Pick<SumsList, 'name' | 'sums'>;
  const other = parsed.find(({ sums }) => !isDeepStrictEqual(sums, first.sums));
  if (other) throw broken(`${first.name} and ${other.name} list different checksums.`);
  return { ...first, files, signed, beside, statesNames: !copies.some(({ text }) => hasBareHash(text)) };
}
