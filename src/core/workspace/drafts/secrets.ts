// Finds the protected files in a folder that a job sees as it is, so that the sandbox can cover them.
import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { TOKEN_FILES } from '../../os/sandbox/installations.js';
import { unlessOutOfReach } from '../changes/entry.js';
import { listFolder, type RawPath, toBytes, toRaw, toText } from '../changes/names.js';
import { compileProtection, type Protection } from '../protection.js';

/** Each hidden path costs the sandbox a mount. */
const MAX_HIDDEN_IN_FOLDER = 50;

/** Judges the names below `root`, and looks `depth` levels into `folder`. */
export type SecretFinder = (root: string, folder: RawPath, depth?: number) => RawPath[];

export function secretFinder(protection: Protection): SecretFinder {
  const isProtected = compileProtection(protection);
  const isInProtectedPlace = compileProtection({ ...protection, exemptNames: ['*'] });
  const find: SecretFinder = (root, folder, depth = Number.POSITIVE_INFINITY) => {
    if (holdsPackages(folder)) {
      const places = protection.paths.map(toRaw).filter((path) => isWithin(folder, path));
      return [...places, ...tokenFilesOf(folder).filter(hasContent)];
    }
    return unlessOutOfReach(() => listFolder(toBytes(folder)), []).flatMap(({ name, isFolder }) => {
      const path = `${folder}/${name}`;
      const inside = relative(root, toText(path));
      if (isProtected(root, inside, isFolder)) {
        const isSpared = !isFolder && isCargoOutput(path) && !isInProtectedPlace(root, inside, false);
        return !isSpared && hasContent(path) ? path : [];
      }
      return isFolder && depth > 1 ? find(root, path, depth - 1) : [];
    });
  };
  return find;
}

/** The paths as the sandbox takes them. Undefined if there are too many, or if a name is not UTF-8. */
export function toCovers(secrets: RawPath[]): string[] | undefined {
  const fit = secrets.length <= MAX_HIDDEN_IN_FOLDER && secrets.every((path) => toRaw(toText(path)) === path);
  return fit ? secrets.map(toText) : undefined;
}

/** Installed packages are not judged by name, since they need files such as certifi's `cacert.pem`. */
export function holdsPackages(folder: RawPath): boolean {
  return (
    basename(folder) === 'node_modules' ||
    ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(toBytes(join(folder, name))))
  );
}

/**
 * Cargo names its programs and their fingerprints after crates, such as `cookie`, and fails if it cannot rewrite them.
 * It puts a `.d` file beside each program. What a build script has copied into `target` is still judged by name.
 */
function isCargoOutput(path: RawPath): boolean {
  const exists = (other: RawPath): boolean => existsSync(toBytes(other));
  const [folder, outer] = [dirname(path), dirname(dirname(path))];
  if (basename(outer) === '.fingerprint') return true;
  return exists(`${path}.d`) && [folder, outer].some((profile) => exists(join(profile, '.fingerprint')));
}

/** Where a package manager keeps logins beside its packages, such as a venv's `pip.conf`. */
export function tokenFilesOf(packageFolder: RawPath): RawPath[] {
  return TOKEN_FILES.map((name) => join(packageFolder, name));
}

/** A link has none, and to cover one would cover its target, which may be a file that the job needs. */
function hasContent(path: RawPath): boolean {
  return unlessOutOfReach(() => !lstatSync(toBytes(path)).isSymbolicLink(), false);
}
