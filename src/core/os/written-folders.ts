// The folders in which jobs and clients have been allowed to write. Their files stay after the permission is taken
// away, so this list has a file of its own: the config changes, and an owner may have to delete the database.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, stateFolder } from '../base/home.js';
import { isWithin } from '../base/paths.js';
import { parseJson } from '../base/text/json.js';

/** A later entry outranks an earlier one, for its folder and all below it. */
export type Entry = { verdict: 'written' | 'trusted'; folder: string };

/** Each line is a verdict and a JSON string. bin/bridge.sh reads them too. */
const LINE = /^(written|trusted) (".*")$/s;

export function writtenFoldersFile(home: Home): string {
  return join(home.state, 'written-folders');
}

export function readEntries(home: Home): Entry[] {
  const file = writtenFoldersFile(home);
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.flatMap((line) => {
    const [, verdict, quoted = ''] = LINE.exec(line) ?? [];
    const folder = parseJson(quoted);
    return typeof folder === 'string' ? [{ verdict: verdict as Entry['verdict'], folder }] : [];
  });
}

/** The written folder that holds a real path, unless the owner has trusted that place since. */
export function writtenFolderOf(entries: Entry[], path: string): string | undefined {
  const latest = entries.findLast(({ folder }) => isWithin(folder, path));
  return latest?.verdict === 'written' ? latest.folder : undefined;
}

/** Adds folders to the list. Pass real paths, and call it before a job or client can write there. */
export function recordWritten(home: Home, folders: string[]): void {
  const entries = readEntries(home);
  const isRecorded = (folder: string): boolean => {
    const latest = entries.findLast((entry) =>
      entry.verdict === 'trusted'
        ? isWithin(entry.folder, folder) || isWithin(folder, entry.folder)
        : isWithin(entry.folder, folder),
    );
    return latest?.verdict === 'written';
  };
  append(
    home,
    'written',
    folders.filter((folder) => !isRecorded(folder)),
  );
}

export function recordTrusted(home: Home, folder: string): void {
  append(home, 'trusted', [folder]);
}

/** Appending needs no lock. The leading line break ends a line that a full disk may have cut short. */
function append(home: Home, verdict: Entry['verdict'], folders: string[]): void {
  stateFolder(home);
  const text = folders.map((folder) => `\n${verdict} ${JSON.stringify(folder)}\n`).join('');
  appendFileSync(writtenFoldersFile(home), text, { mode: 0o600 });
}
