// The copy's `.git` is put together from chosen parts. So it stands alone even where the owner's is a link to another
// place, and it has none of the owner's hooks, logs or credentials.
import { existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessOutOfReach } from '../changes/entry.js';
import { listFolder, type RawPath, toBytes, toText } from '../changes/names.js';
import { type Repository, readLinked } from '../changes/repository.js';
import type { Copier } from './copier.js';
import type { OwnerGit } from './owner-git.js';

const COMMON_PARTS = ['refs', 'packed-refs', 'reftable', 'shallow', 'info/exclude', 'info/attributes'];
const OWN_PARTS = ['index', 'info/sparse-checkout'];

const CARRIED_SETTINGS = [
  /^core\.(repositoryformatversion|filemode|symlinks|ignorecase|autocrlf|eol|sparsecheckout(cone)?)$/,
  /^extensions\.(objectformat|refstorage|partialclone)$/,
  /^user\.(name|email)$/,
  /^(remote\..+\.(url|fetch|promisor)|branch\..+\.(remote|merge)|submodule\.(.+\.)?(url|active))$/,
];

/** Copied files keep their size and mtime. If git compared inodes and ctimes too, `git status` would read them all. */
const COPY_SETTINGS: OwnerGit['settings'] = [
  ['core.checkstat', 'minimal'],
  ['core.trustctime', 'false'],
];

/** Makes `to` the repository's `.git`, all but the objects. */
export function copyGitFolder({ own, common }: Repository, git: OwnerGit, to: RawPath, copier: Copier): void {
  mkdirSync(toBytes(join(to, 'info')), { recursive: true });
  const splitIndex = listFolder(toBytes(own)).flatMap(({ name }) => (name.startsWith('sharedindex.') ? name : []));
  for (const part of COMMON_PARTS) copier.add(join(common, part), join(to, part));
  for (const part of [...OWN_PARTS, ...splitIndex]) copier.add(join(own, part), join(to, part));
  writeFileSync(toBytes(join(to, 'HEAD')), toBytes(readLinked(join(own, 'HEAD'))));
  const carried = git.settings.filter(([key]) => CARRIED_SETTINGS.some((pattern) => pattern.test(key)));
  writeFileSync(toBytes(join(to, 'config')), toBytes([...carried, ...COPY_SETTINGS].map(formatSetting).join('')));
}

function formatSetting([key, value]: [string, string]): string {
  const [section, ...middle] = key.split('.');
  const name = middle.pop();
  const quote = (text: string): string => `"${withoutLogin(text).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return `[${section}${middle.length > 0 ? ` ${quote(middle.join('.'))}` : ''}]\n\t${name} = ${quote(value)}\n`;
}

function withoutLogin(text: string): string {
  return text.includes('://') ? text.replace(/:\/\/.*@/s, '://').replace(/[?#].*/s, '') : text;
}

/** Tells the copy's git not to miss the tracked files that were left out, or a job would commit their deletion. */
export async function excuseMissing(git: OwnerGit, to: RawPath, isMissing: (path: RawPath) => boolean): Promise<void> {
  const index = toText(join(to, 'index'));
  if (!existsSync(index)) return;
  const settled = (await git.list(['ls-files', '-z', '-t'], { index })).filter((line) => line.startsWith('H '));
  const missing = settled.map((line) => line.slice('H '.length)).filter(isMissing);
  const input = missing.map((path) => `${path}\0`).join('');
  if (input) await git.run(['update-index', '--skip-worktree', '-z', '--stdin'], { index, input });
}

/** The other stores of objects that one borrows from, as after `git clone --shared`. */
export function alternatesOf(objects: RawPath): RawPath[] {
  const lines = readLinked(join(objects, 'info/alternates')).split('\n');
  // The file may name any folder, and only a store of objects is shown to a job.
  const isStore = (path: RawPath): boolean =>
    unlessOutOfReach(() => lstatSync(toBytes(`${path}/pack`)).isDirectory(), false);
  return lines.filter((line) => line.startsWith('/') && line.endsWith('/objects') && isStore(line));
}
