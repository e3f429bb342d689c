import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BridgeError } from '../core/base/errors.js';
import { INSTALL_ROOT } from '../core/base/installation.js';
import { isObject, parseJson } from '../core/base/text/json.js';
import { sha256 } from '../core/base/text/sha256.js';
import { readSmallFile } from './files.js';
import { FILE_MANIFEST } from './project.js';
import { broken, formatCount, formatSome } from './refusals.js';

export type InstalledFiles = {
  intact: boolean;
  checked: number;
  /** `bridge release verify` prints this digest for a package. Comparing the two shows that the list is genuine. */
  manifest_digest: string;
  changed: string[];
  missing: string[];
  extra: string[];
  scope: string;
};

const SCOPE =
  'This shows damage and stray edits. It does not show who made this copy: whoever can change a file can change ' +
  'the list and this check too. node_modules is not covered. For proof of origin, use `bridge release verify`.';

const REINSTALL = 'Install the release again or, in a checkout, run `npm run build`.';

/** Compares this installation with the list of hashes that its build wrote. */
export function verifyInstalledFiles(): InstalledFiles {
  const bytes = readSmallFile(join(INSTALL_ROOT, FILE_MANIFEST), 'evidence_broken');
  const manifest = parseJson(bytes.toString());
  const listed = isObject(manifest) ? new Map(Object.entries(manifest)) : undefined;
  if (!listed?.size) throw broken(`${FILE_MANIFEST} is damaged.`, REINSTALL);

  const paths = [...listed.keys()];
  const missing = paths.filter((path) => !existsSync(join(INSTALL_ROOT, path)));
  const changed = paths.filter((path) => !missing.includes(path) && hashOf(path) !== listed.get(path));
  const folders = new Set(paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []));
  const extra = [...folders].flatMap(filesBelow).filter((path) => !listed.has(path) && path !== FILE_MANIFEST);
  const intact = changed.length + missing.length + extra.length === 0;
  return { intact, checked: paths.length, manifest_digest: sha256(bytes), changed, missing, extra, scope: SCOPE };
}

export function formatInstalledFiles(files: InstalledFiles): string {
  const verdict = files.intact ? `All ${formatCount(files.checked, 'file')} match` : 'Some files differ from';
  return `${verdict} file manifest ${files.manifest_digest}.\n${files.scope}`;
}

export function describeDamage({ changed, missing, extra }: InstalledFiles): BridgeError {
  const named = Object.entries({ changed, missing, extra }).flatMap(([how, paths]) =>
    paths.map((path) => `${how} ${path}`),
  );
  return broken(`The installed files are not as they were built: ${formatSome(named, 50)}.`, REINSTALL);
}

function hashOf(path: string): string | undefined {
  const file = join(INSTALL_ROOT, path);
  return lstatSync(file).isFile() ? sha256(readFileSync(file)) : undefined;
}

function filesBelow(path: string): string[] {
  const stats = lstatSync(join(INSTALL_ROOT, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(join(INSTALL_ROOT, path)).flatMap((name) => filesBelow(`${path}/${name}`));
}
