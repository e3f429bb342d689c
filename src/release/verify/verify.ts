import { failureOf } from '../../core/base/attempt.js';
import type { ErrorFacts } from '../../core/base/errors.js';
import { Checklist, type Step } from '../checklist.js';
import { Repository } from '../git/repository.js';
import { readSignedTag, type SignedTag } from '../git/tag.js';
import { versionOfTag } from '../project.js';
import { parseTagSignature, verifyTagSigner } from '../source/tag-signer.js';
import { TaggedSource } from '../source/tagged-source.js';
import { loadPins, type Pin, type PinOptions } from '../trust/pins.js';
import type { Signer } from '../trust/signer.js';
import type { Allowances } from './allowances.js';
import { verifyArchives } from './archives.js';
import type { Asset } from './assets.js';
import { requireTies, verifyByRebuilding, warnOfStrays } from './binding.js';
import { verifyChecksums } from './checksums.js';
import { verifyStamps } from './stamps.js';

export type VerifyOptions = PinOptions &
  Allowances & {
    tag: string;
    /** The folder of downloads. Without it, the tag alone is checked. */
    assets?: string;
    /** Distinct pinned keys that must have signed each asset, or a list that holds its hash. */
    threshold?: number;
    /** Archives that are not meant to equal the tree. */
    built?: string[];
    rebuild?: boolean;
    strict?: boolean;
  };

/** What has been established so far. Unless `ok` is true, none of it is a reason to use the release. */
type Facts = { commit: string | null; signer: Signer | null; checksum_signers: Signer[]; assets: Asset[] };

export type ReleaseReport = Facts & {
  ok: boolean;
  tag: string;
  version: string;
  tag_object: string;
  checked_at: string;
  steps: Step[];
  error: ErrorFacts | null;
};

type Verification = { options: VerifyOptions; repository: Repository; checklist: Checklist; facts: Facts };

/**
 * Checks a release and reports each step, stopping at the first that fails. Throws only when it cannot start: no such
 * repository or tag, or no usable key file. Without `rebuild` it runs nothing from the release and needs no network.
 */
export async function verifyRelease(options: VerifyOptions): Promise<ReleaseReport> {
  const repository = new Repository(options.repo);
  const id = await repository.requireTag(options.tag);
  const pins = await loadPins(options);
  const checklist = new Checklist(options.strict ?? false);
  const facts: Facts = { commit: null, signer: null, checksum_signers: [], assets: [] };
  const verification = { options, repository, checklist, facts };

  const failure = await failureOf(async () => {
    const tag = await verifyTag(verification, id, pins);
    if (options.assets !== undefined) await verifyAssets(verification, tag, options.assets, pins);
  });
  return {
    ...{ ok: !failure, tag: options.tag, version: versionOfTag(options.tag), tag_object: id, ...facts },
    checked_at: new Date().toISOString(),
    steps: checklist.steps(failure ? 'An earlier step failed.' : 'No assets were given.'),
    error: failure?.facts ?? null,
  };
}

async function verifyTag(verification: Verification, id: string, pins: Pin[]): Promise<SignedTag> {
  const { options, repository, checklist, facts } = verification;
  const { tag, signature } = await checklist.run('tag', async (findings) => {
    const tag = await readSignedTag(repository, options.tag, id);
    const signature = await parseTagSignature(tag);
    findings.note(`Annotated, signed under its own name, and points at commit ${tag.commit}.`);
    if (tag.timestamped) findings.note('An OpenTimestamps timestamp follows the signature, and was not checked.');
    return { tag, signature };
  });
  facts.commit = tag.commit;
  facts.signer = await checklist.run('signer', (findings) => verifyTagSigner(tag, signature, pins, findings));
  return tag;
}

async function verifyAssets(verification: Verification, tag: SignedTag, folder: string, pins: Pin[]): Promise<void> {
  const { options, repository, checklist, facts } = verification;
  const { threshold = 0, keyFiles = [], built = [], allowExtra, allowMissing } = options;
  // Read the tree while the assets are hashed. If that fails, the `source` step below reports the error.
  const reading = TaggedSource.read(repository, tag);
  reading.catch(() => {});
  const downloads = await checklist.run('checksums', (findings) =>
    verifyChecksums({ folder, pins, threshold, keyFiles, taggedAt: tag.date }, findings),
  );
  const { assets, signers } = downloads;
  facts.assets = assets;
  facts.checksum_signers = signers;

  const { source, packages } = await checklist.run('source', async (findings) => {
    const source = await reading;
    return {
      source,
      packages: await verifyArchives(source, { folder, assets, built, allowExtra, allowMissing }, findings),
    };
  });
  const stamped = await checklist.run('provenance', (findings) => verifyStamps(source, packages, findings));
  await checklist.run('binding', async (findings) => {
    if (options.rebuild) await verifyByRebuilding(source, packages, findings);
    requireTies(assets, findings);
    warnOfStrays(tag.name, downloads, stamped, findings);
  });
}
