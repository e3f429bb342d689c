// Git is first asked for names, and then for the patch of those that may be shown.

import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../../core/base/attempt.js';
import { patchOfNewFile, showName } from '../../../core/base/text/git-patch.js';
import { unlessRefused, withVisible } from '../files/place.js';
import { readStart } from '../files/read.js';
import { fitText, PAGE_CHARS, type Reading, showSome } from '../files/reading.js';
import { findHidden } from './hidden.js';
import { literal, PLAIN_DIFF, type Repository, start, whole } from './repository.js';

/** Without `to`, the working files are compared, new ones included. */
type Sides = { from: string | undefined; to?: string };

export const NO_CHANGES = 'No changes to show. Protected files are never shown.';

const MAX_FILES = 500;
const DIFF = ['diff', ...PLAIN_DIFF, '--relative'];

/** An undefined `from` stands for the time before the first commit. */
export async function readDiff(
  repository: Repository,
  { from, to }: Sides,
  path: string,
  header = '',
): Promise<Reading> {
  const base = from ?? (await whole(repository, ['hash-object', '-t', 'tree', '--stdin'])).trim();
  const sides = to ? [base, to] : [base];
  const hidden = await findHidden(repository, sides);
  const counts = await whole(repository, [...DIFF, '--numstat', '-z', '--no-renames', ...sides, '--', literal(path)]);
  const changed = splitAtNul(counts).map((entry) => entry.replace(/^\S+\t\S+\t/, ''));
  // A name that is not UTF-8 cannot be handed back to git.
  const isUnreadable = (name: string): boolean => name.includes('\uFFFD') || (!to && hasSecondName(repository, name));
  const refused = new Set(changed.filter((name) => hidden(name) || isUnreadable(name)));
  const visible = changed.filter((name) => !refused.has(name));
  const shown = visible.slice(0, MAX_FILES);
  // A path also selects what lies below it, and a file may have become a folder.
  const below = [...refused].filter((name) => shown.some((file) => name.startsWith(`${file}/`)));
  const paths = [...shown.map(literal), ...below.map((name) => `:(exclude,literal)${name}`)];
  const format = ['-M', '--src-prefix=a/', '--dst-prefix=b/'];
  let text = shown.length > 0 ? await start(repository, [...DIFF, ...format, ...sides, '--', ...paths]) : '';
  for (const name of refused) if (!hidden(name)) text += `# ${showName(name)}: may have changed; it cannot be read\n`;

  const added = to ? [] : (await findUntracked(repository, path)).filter((name) => !hidden(name));
  for (const name of added.slice(0, MAX_FILES))
    if (text.length <= PAGE_CHARS) text += await patchOfNew(repository, name);

  const names = [...visible, ...added];
  const more = `The diff is cut. Pass one of its ${names.length} files as path: ${showSome(names)}`;
  return {
    ...fitText(header + (text || NO_CHANGES), more),
    ...((visible.length > MAX_FILES || added.length > MAX_FILES) && { more }),
    ...noteSubmodules(repository),
  };
}

/** Git would look into a submodule under that one's own config, whose filters are not switched off. */
export function noteSubmodules({ top }: Repository): Pick<Reading, 'note'> {
  const note = "Changes inside submodules are left out. Pass a submodule's absolute path as workspace.";
  return existsSync(join(top, '.gitmodules')) ? { note } : {};
}

export function splitAtNul(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

function hasSecondName({ place }: Repository, name: string): boolean {
  const stats = attempt(() => lstatSync(join(place.workspace, name)));
  return Boolean(stats?.isFile() && stats.nlink > 1);
}

async function findUntracked(repository: Repository, path: string): Promise<string[]> {
  return splitAtNul(await whole(repository, ['ls-files', '-z', '--others', '--exclude-standard', '--', literal(path)]));
}

async function patchOfNew({ place }: Repository, name: string): Promise<string> {
  // UTF-8 takes up to four bytes a character, so a file that is cut here overfills the page and is reported as cut.
  const bytes = await unlessRefused(withVisible(place, name, (file) => readStart(file, 4 * PAGE_CHARS)));
  return patchOfNewFile(name, bytes?.toString());
}
