// Tells a person how a source archive differs from the signed tree, and how to look closer.
import { resolve } from 'node:path';
import type { BridgeError } from '../../core/base/errors.js';
import { shellQuote } from '../../core/base/text/terminal.js';
import { type Difference, formatDifferences, groupDifferences } from '../archive/compare.js';
import { parseArchiveName } from '../archive/formats.js';
import type { Findings } from '../checklist.js';
import { broken, formatSome } from '../refusals.js';
import type { TaggedSource } from '../source/tagged-source.js';
import type { Asset } from './assets.js';

/** `wrapper` is the archive's top folder, with its slash, or ''. */
export type Mismatch = { asset: Asset; folder: string; wrapper: string; faults: Difference[]; holdsLittle: boolean };

const MAX_SHOWN = 500;

/** Notes the differences by kind, and returns the error that ends the check. */
export function reportMismatch(source: TaggedSource, mismatch: Mismatch, findings: Findings): BridgeError {
  const { asset, faults } = mismatch;
  for (const [change, paths] of groupDifferences(faults)) {
    findings.note(`${paths.length} ${change}: ${formatSome(paths, MAX_SHOWN)}.`);
  }
  const message = `${asset.name} differs from the tree of ${source.tag.name}: ${formatDifferences(faults, 3)}.`;
  return broken(message, `${adviceFor(mismatch)} To see the difference, run: ${diffCommand(source, mismatch)}`);
}

function adviceFor({ asset, faults, holdsLittle }: Mismatch): string {
  if (asset.tied_by.length === 0) {
    return 'Do not use this release. Nothing signs this archive, so no difference can be allowed. If it has a signature, download that too.';
  }
  if (holdsLittle) {
    return "Do not use this as the source: it has under half of the tree's files. If it is no source, use --built.";
  }
  if (faults.some(({ change }) => change === 'changed')) {
    return 'Do not use this release: a changed file is never accepted. You can build from the tag instead.';
  }
  return 'Do not use this release unread: generated files can hide a backdoor. --allow-extra and --allow-missing accept the plain files that you name.';
}

/** `git diff` shows modes and the targets of links, and follows none. */
function diffCommand({ repository, tag }: TaggedSource, { asset, folder, wrapper }: Mismatch): string {
  const file = shellQuote(resolve(folder, asset.name));
  const prefix = shellQuote(`--prefix=${wrapper}`);
  const isZip = parseArchiveName(asset.name)?.format === 'zip';
  const steps = [
    'cd "$(mktemp -d)"',
    'mkdir tag archive',
    `git --no-replace-objects -C ${shellQuote(resolve(repository.folder))} archive ${prefix} ${tag.commit} | tar -xf - -C tag`,
    isZip ? `unzip -q ${file} -d archive` : `tar -xf ${file} -C archive`,
    'git diff --no-index tag archive',
  ];
  return `(${steps.join(' && ')})`;
}
