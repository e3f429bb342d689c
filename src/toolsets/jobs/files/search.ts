// Ripgrep runs twice. It walks by name, so it could be led through a link that is swapped in meanwhile, and it knows
// nothing of protection. So the first run only names the files that match. The lines come from the second, which gets
// the permitted ones among them as open descriptors.

import { type FileHandle, open } from 'node:fs/promises';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { clip } from '../../../core/base/text/code-points.js';
import { showName } from '../../../core/base/text/git-patch.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { oneLine } from '../../../core/base/text/terminal.js';
import { findProgram } from '../../../core/os/find.js';
import { ripgrepLaunch } from '../../../core/os/ripgrep.js';
import { type CutResult, passedFile, runCut } from '../../../core/os/run.js';
import { confineReader } from '../../../core/os/sandbox/reader.js';
import { namesIn, walkArguments } from '../../../core/workspace/search/unignored.js';
import { selectedBy } from './glob.js';
import { type Place, unlessRefused, withVisible } from './place.js';
import { fitLines, type Reading } from './reading.js';

type Asked = { query: string; regex: boolean; glob: string | null };

/** `input` is the query, which is kept off the command line since any user can read that. */
type Search = { home: Home; place: Place; flags: string[]; input: string };

/** `cut` says that there may be more, and `partial` that some file could not be read. */
type Found = { lines: string[]; cut: boolean; partial: boolean };

const MAX_QUERY_CHARS = 1000;
const MAX_HITS = 50;
const MAX_LINE_CHARS = 300;
const MAX_OUTPUT_BYTES = 16 * MIB;

export async function searchFiles(home: Home, place: Place, { query, regex, glob }: Asked): Promise<Reading> {
  if (query === '' || query.length > MAX_QUERY_CHARS || /[\0\r\n]/.test(query)) {
    const message = `query must be one line of 1 to ${MAX_QUERY_CHARS} characters.`;
    throw new BridgeError('invalid_argument', message, 'Search for a part of it.');
  }
  const matches = selectedBy(glob);
  const flags = ['--no-messages', '--smart-case', '--crlf', ...(regex ? [] : ['--fixed-strings']), '--file=-'];
  const search = { home, place, flags, input: query };
  const names = await nameFiles(search);
  const hits = await readHits(search, names.lines.filter((name) => matches(name)).sort());
  const shown = fitLines(hits.lines.slice(0, MAX_HITS));
  const cut = names.cut || hits.cut || shown.length < hits.lines.length;
  return {
    text: shown.join('\n') || 'No matches. Ignored, binary, linked and protected files are not searched.',
    ...((names.partial || hits.partial) && { more: 'Some files or folders could not be read.' }),
    ...(cut && { more: 'The matches are cut. Narrow query or glob.' }),
  };
}

async function nameFiles({ home, place, flags, input }: Search): Promise<Found> {
  const { root, isDraft, deadline } = place;
  const walk = ['--files-with-matches', ...walkArguments(root.realPath, isDraft)];
  const plain = { ...ripgrepLaunch(home, [...flags, ...walk]), cwd: root.realPath };
  // Ripgrep follows a `.gitignore` or `.git` that is a link, and a job can plant one.
  const launch = isDraft ? confineReader(findProgram(home, 'bwrap') ?? 'bwrap', plain, root.realPath) : plain;
  const result = await runCut(launch, { input, deadline, maxBytes: MAX_OUTPUT_BYTES });
  return { ...checkRun(result), lines: namesIn(result.stdout) };
}

function checkRun({ stderr, exitCode, cut }: CutResult): Omit<Found, 'lines'> {
  if (/regex|literal/.test(stderr) && exitCode === 2) {
    const cause = clip(oneLine(/^error: (.*)/m.exec(stderr)?.[1] ?? stderr.trim()).replace(/\.$/, ''), 200);
    const action = 'Correct it, or set regex to false to search for plain text.';
    throw new BridgeError('invalid_argument', `ripgrep does not take that query: ${cause}.`, action);
  }
  // Code 2 with no message only says that some file could not be read.
  if (!cut && (exitCode === null || exitCode > 2 || (exitCode !== 0 && stderr !== ''))) {
    throw new BridgeError('unavailable', 'ripgrep failed.', 'The owner can run `bridge doctor`.');
  }
  return { cut, partial: exitCode === 2 };
}

/** Reads one hit more than is shown, to learn whether there are more. */
async function readHits({ home, place, flags, input }: Search, names: string[]): Promise<Found> {
  const opened = new Map<string, { name: string; handle: FileHandle }>();
  try {
    for (const name of names) {
      if (opened.size > MAX_HITS) break;
      const handle = await unlessRefused(
        withVisible(place, name, async ({ path, stats }) => (stats.isFile() && stats.nlink === 1 ? open(path) : null)),
      );
      if (handle) opened.set(passedFile(opened.size), { name, handle });
    }
    if (opened.size === 0) return { lines: [], cut: false, partial: false };
    const format = ['--with-filename', '--line-number', '--no-heading', '--threads=1', '--no-mmap'];
    const limits = [`--max-count=${MAX_HITS + 1}`, `--max-columns=${4 * MAX_LINE_CHARS}`, '--max-columns-preview'];
    const launch = ripgrepLaunch(home, [...flags, ...format, ...limits, ...opened.keys()]);
    const files = [...opened.values()].map(({ handle }) => handle.fd);
    const result = await runCut(launch, { input, files, deadline: place.deadline, maxBytes: MAX_OUTPUT_BYTES });
    const { cut, partial } = checkRun(result);
    const lines = result.stdout.split('\n').flatMap((hit) => {
      const [, file = '', line, text = ''] = /^([^:]+):(\d+):(.*)/s.exec(hit) ?? [];
      const name = opened.get(file)?.name;
      return name ? `${showName(name)}:${line}:${clip(text.trimEnd(), MAX_LINE_CHARS)}` : [];
    });
    // A file that proves to be binary gives no line, so the count of lines does not tell whether files were left over.
    return { lines, partial, cut: cut || opened.size > MAX_HITS };
  } finally {
    await Promise.all([...opened.values()].map(({ handle }) => handle.close()));
  }
}
