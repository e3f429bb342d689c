// The five questions of `git_read`.

import { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { showName } from '../../../core/base/text/git-patch.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { protectedPath } from '../../../core/os/files/beneath.js';
import { type Place, pathIn, withVisible } from '../files/place.js';
import { readStart } from '../files/read.js';
import { fitText, type Reading } from '../files/reading.js';
import { noteSubmodules, readDiff, splitAtNul } from './diff.js';
import { findHidden } from './hidden.js';
import { findCommit, literal, openRepository, type Repository, requireCommit, start, whole } from './repository.js';

export type GitQuestion = { what: keyof typeof ANSWERS; revision: string | null; path: string | null };

/** `lines` are the first and the last, from a path such as `a.py:10-40`. */
type Asked = { revision: string | null; path: string; lines?: [number, number] };

const LOGGED_COMMITS = 30;
const MAX_BLAMED_BYTES = 4 * MIB;
const ASK_FOR_LINES = 'It is cut. Ask for some lines, with a path such as a.py:200-300.';

const ANSWERS = { status, log, diff, show, blame };

export async function readGit(place: Place, { what, revision, path: written }: GitQuestion): Promise<Reading> {
  const [, file = written, first, last] = /^(.+):([1-9]\d{0,8})-(\d{1,9})$/s.exec(written ?? '') ?? [];
  const lines: Asked['lines'] = first ? [Number(first), Number(last)] : undefined;
  if (lines && (lines[1] < lines[0] || !['show', 'blame'].includes(what))) {
    const message = 'Only show and blame take lines in path, and the first must not lie after the last.';
    throw new BridgeError('invalid_argument', message, 'Correct path.');
  }
  const path = pathIn(place, file);
  if (place.hides(path, true)) throw protectedPath();
  return ANSWERS[what](await openRepository(place), { revision, path, lines });
}

async function status(repository: Repository, { revision, path }: Asked): Promise<Reading> {
  if (revision !== null) {
    throw new BridgeError('invalid_argument', 'status takes no revision.', 'Use diff to compare with one.');
  }
  const flags = [
    '--porcelain=v1',
    '-z',
    '--branch',
    '--no-renames',
    '--untracked-files=all',
    '--ignore-submodules=dirty',
  ];
  const [branch, ...entries] = splitAtNul(await whole(repository, ['status', ...flags, '--', literal(path)]));
  const hidden = await findHidden(repository);
  const lines = entries.flatMap((entry) => {
    const name = entry.slice('XY '.length + repository.prefix.length);
    return hidden(name) ? [] : entry.slice(0, 'XY '.length) + showName(name);
  });
  const page = fitText([branch, ...lines].join('\n'), 'The list is cut. Pass a folder as path.');
  return { ...page, ...noteSubmodules(repository) };
}

async function log(repository: Repository, { revision, path }: Asked): Promise<Reading> {
  if (revision === null && !(await findCommit(repository, 'HEAD'))) return { text: 'No commits.' };
  const { from, dots, to } = await resolveRange(repository, revision ?? 'HEAD');
  if (path !== '' && !(await isFolderAt(repository, to ?? from, path))) await refuseHidden(repository, path);
  const paths = path === '' && repository.prefix === '' ? [] : [literal(path)];
  const flags = [`--max-count=${LOGGED_COMMITS + 1}`, '--no-color', '--format=%h %as %an: %s'];
  const output = await whole(repository, ['log', ...flags, to ? from + dots + to : from, '--', ...paths]);
  const lines = output.split('\n').filter(Boolean);
  const older = lines[LOGGED_COMMITS]?.split(' ')[0];
  const text = lines.slice(0, LOGGED_COMMITS).map((line) => clip(line, 200));
  return {
    ...fitText(text.join('\n') || 'No commits.', 'The list is cut.'),
    ...(older && { more: `There are older commits. Pass the next, ${older}, as revision for it and its ancestors.` }),
  };
}

async function diff(repository: Repository, { revision, path }: Asked): Promise<Reading> {
  if (revision === null) return readDiff(repository, { from: await findCommit(repository, 'HEAD') }, path);
  const { from, dots, to = '' } = await resolveRange(repository, revision);
  const base = dots === '...' ? (await whole(repository, ['merge-base', from, to])).trim() : from;
  return readDiff(repository, { from: base, to }, path);
}

/** A commit with its patch, or a file as it was in that commit. */
async function show(repository: Repository, { revision, path, lines }: Asked): Promise<Reading> {
  const commit = await requireCommit(repository, revision ?? 'HEAD');
  if (path === '' || (await isFolderAt(repository, commit, path))) {
    const from = await findCommit(repository, `${commit}^`);
    await refuseElsewhere(repository, from, commit);
    const header = await start(repository, [
      'log',
      '-1',
      '--no-color',
      '--format=commit %H%n%an, %ai%n%n%B',
      commit,
      '--',
    ]);
    return readDiff(repository, { from, to: commit }, path, header);
  }
  await refuseHidden(repository, path);
  const text = await whole(repository, ['cat-file', 'blob', `${commit}:./${path}`]);
  if (text.includes('\0')) throw notText();
  if (!lines) return fitText(text, ASK_FOR_LINES);
  const upToLast = text.split(/(?<=\n)/, lines[1]);
  if (upToLast.length < lines[0]) {
    throw new BridgeError('invalid_argument', `The file ends at line ${upToLast.length}.`, 'Ask for earlier lines.');
  }
  return fitText(upToLast.slice(lines[0] - 1).join(''), ASK_FOR_LINES);
}

/** In a subfolder, the message of a commit that changes only other folders is not the workspace's to show. */
async function refuseElsewhere(repository: Repository, parent: string | undefined, commit: string): Promise<void> {
  if (repository.prefix === '') return;
  const [before, after] = await Promise.all(
    [parent, commit].map(async (side) => side && (await repository.run(['ls-tree', side])).stdout),
  );
  if ((before ?? '') !== after) return;
  const message = 'That commit changes nothing in the workspace, which is a subfolder of its repository.';
  throw new BridgeError('not_found', message, 'Pass a commit that log lists as revision.');
}

async function blame(repository: Repository, { revision, path, lines }: Asked): Promise<Reading> {
  if (path === '') throw new BridgeError('invalid_argument', 'blame needs a path.', 'Name a file.');
  await refuseHidden(repository, path);
  // Git gets the working file from us, so that it is opened like any other.
  const input =
    revision === null
      ? await withVisible(repository.place, path, (file) => readStart(file, MAX_BLAMED_BYTES + 1))
      : undefined;
  if (input && input.length > MAX_BLAMED_BYTES) {
    const message = `The file has more than ${MAX_BLAMED_BYTES / MIB} MiB.`;
    throw new BridgeError('limit_exceeded', message, 'Pass HEAD as revision, and some lines in path.');
  }
  const source = revision === null ? '--contents=-' : await requireCommit(repository, revision);
  const flags = [
    '--line-porcelain',
    '--no-textconv',
    '--no-ignore-revs-file',
    ...(lines ? [`-L${lines.join(',')}`] : []),
  ];
  const output = await whole(repository, ['blame', ...flags, source, '--', path], { input });
  if (output.includes('\0')) throw notText();
  return fitText(formatBlame(output), ASK_FOR_LINES);
}

/** Names a commit once for each run of lines, and never the file's earlier names. */
function formatBlame(porcelain: string): string {
  const entry =
    /([\da-f]{40,}) \d+ (\d+)[^\n]*\nauthor ([^\n]*)\n[^\n]*\nauthor-time (\d+)\n(?:[^\t\n][^\n]*\n)*\t([^\n]*)\n/g;
  let previous = '';
  return Array.from(porcelain.matchAll(entry), ([, commit = '', line, author, seconds, text]) => {
    const day = new Date(Number(seconds) * 1000).toJSON()?.slice(0, 10);
    const origin = /^0+$/.test(commit) ? 'Not committed' : `${commit.slice(0, 8)} ${day} ${author}`;
    const title = commit === previous ? '' : `${origin}\n`;
    previous = commit;
    return `${title}${line}\t${text}\n`;
  }).join('');
}

async function resolveRange(
  repository: Repository,
  range: string,
): Promise<{ from: string; dots: string; to?: string }> {
  const [, left = range, dots = '', right] = /^(.*?)(\.{2,3})(.*)$/s.exec(range) ?? [];
  const from = await requireCommit(repository, left || 'HEAD');
  return { from, dots, to: dots ? await requireCommit(repository, right || 'HEAD') : undefined };
}

async function isFolderAt(repository: Repository, commit: string, path: string): Promise<boolean> {
  return (await repository.run(['cat-file', '-t', `${commit}:./${path}`])).stdout === 'tree\n';
}

async function refuseHidden(repository: Repository, path: string): Promise<void> {
  if (repository.place.hides(path, false)) throw protectedPath();
  if (!(await findHidden(repository))(path)) return;
  const message = "The file has a protected name elsewhere in git's history, so its history is hidden.";
  throw new BridgeError('policy_denied', message, 'Work without it, or ask the owner for the part you need.');
}

function notText(): BridgeError {
  return new BridgeError('invalid_argument', 'The file is not text.', 'Use log to see when it changed.');
}
