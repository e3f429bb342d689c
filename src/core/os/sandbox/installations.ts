// What belongs to a folder of programs. Only named parts of a known kind of installation are shared, since the rest is
// where tools keep tokens (~/.cargo), or is no tool's at all (~/.local/share).
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';

/** An installation is known by one of its `signs`. Both lists are relative to the folder above the programs. */
type Kind = { signs: string[]; parts: string[] };

const PREFIX = ['bin', 'lib', 'lib64', 'libexec', 'include'];
const PYTHONS = Array.from({ length: 16 }, (_, index) => `lib/python3.${index + 6}`);

const KINDS: Record<string, Kind> = {
  'Node, Python, Ruby': { signs: ['lib/node_modules', 'include/node', 'lib/ruby', ...PYTHONS], parts: PREFIX },
  venv: { signs: ['pyvenv.cfg'], parts: [...PREFIX, 'pyvenv.cfg'] },
  'pyenv, rbenv, asdf, mise': {
    signs: ['shims'],
    parts: [...PREFIX, 'shims', 'versions', 'version', 'installs', 'plugins', 'pyenv.d', 'rbenv.d'],
  },
  Volta: { signs: ['tools/image'], parts: ['bin', 'tools'] },
  Homebrew: { signs: ['Cellar'], parts: [...PREFIX, 'Cellar', 'opt', 'share'] },
  'conda, Go, Java, Rust': { signs: ['conda-meta', 'pkg/tool', 'lib/modules', 'lib/rustlib'], parts: ['.'] },
};

/** Covered in every shared toolchain folder that has them. */
export const TOKEN_FILES: string[] = [
  '.env .git .netrc .npmrc .pypirc .condarc condarc condarc.d conda-meta/state pip.conf',
  'etc/npmrc credentials credentials.toml auth.json',
].flatMap((line) => line.split(' '));

/** The paths that the programs in `folder` need. Some may not exist. */
export function installationAround(folder: string): string[] {
  const packages = packagesAround(folder);
  if (packages) return [packages];
  if (!/^(bin|condabin|shims|libexec)$/.test(basename(folder))) return [];
  const root = dirname(folder);
  // ~/.local is no installation, whatever was installed into it.
  const whole = (part: string): boolean => part === '.' && basename(root) === '.local';
  const kinds = Object.values(KINDS).filter(({ signs }) => signs.some((sign) => existsSync(join(root, sign))));
  const parts = kinds.flatMap((kind) => kind.parts.flatMap((part) => (whole(part) ? PREFIX : part)));
  return [...parts.map((part) => join(root, part)), ...(existsSync(join(folder, 'rustup')) ? rustupParts() : [])];
}

/** The outermost node_modules, since packages find each other anywhere in it. */
export function packagesAround(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/|$)/.exec(path)?.[0];
}

function rustupParts(): string[] {
  const root = process.env.RUSTUP_HOME || join(homedir(), '.rustup');
  // It fails if it must make `update-hashes` and cannot, as in a folder outside the home.
  return ['toolchains', 'settings.toml', 'update-hashes'].map((part) => join(root, part));
}
