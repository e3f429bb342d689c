// The tools with which a client reads a workspace or a draft itself. Their logic loads on first use.
import * as z from 'zod';
import type { DraftJob } from '../../../core/agents/drafts/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { flag, integer, optionalText, text } from '../../declare/arguments.js';
import { number, string, UNTRUSTED } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';
import type { Place } from '../files/place.js';
import type { Reading } from '../files/reading.js';
import { readJobNamed } from '../named.js';

type Where = { workspace: string | null; job_id: string | null };

const QUESTIONS = ['status', 'log', 'diff', 'show', 'blame'] as const;
const MAX_DEPTH = 64;
const NOT_UTF_8 = 'U+FFFD may stand for bytes that are not UTF-8.';

const workspace = optionalText('As for job_start.');
const job_id = optionalText("Read this job's draft instead.");
const glob = optionalText('Such as *.py or src/**/*.ts.');

const asLines = {
  output: () =>
    z.object({ text: string, more: string.optional(), next_line: number.optional(), note: string.optional() }),
  toText: ({ note, text, more }: Reading): string =>
    [note && `[${note}]`, text || '[Empty.]', more && `[${more}]`].filter(Boolean).join('\n'),
};

const list = readingTool({
  name: 'files_list',
  description:
    'Lists a folder of a workspace, with sizes in bytes. Protected files are hidden from all file and git tools.',
  input: z.object({
    workspace,
    path: optionalText('A folder in it.'),
    depth: integer([0, MAX_DEPTH], 0, 'Levels to list. 0 means one, or all with glob.'),
    glob,
    job_id,
  }),
  ...asLines,
  async handler(args, { bridge }) {
    const { listFiles } = await import('../files/list.js');
    const depth = args.depth || (args.glob === null ? 1 : MAX_DEPTH);
    return readIn(bridge, 'list', args, (place) => listFiles(place, { ...args, depth }));
  },
});

const search = readingTool({
  name: 'files_search',
  description: 'Finds lines in a workspace, as path:line:text. Skips ignored and binary files.',
  input: z.object({
    workspace,
    query: text('Case counts only if it has a capital.'),
    regex: flag(false, "query is a regular expression, in ripgrep's syntax."),
    glob,
    job_id,
  }),
  ...asLines,
  async handler(args, { bridge }) {
    const { searchFiles } = await import('../files/search.js');
    return readIn(bridge, 'search', args, (place) => searchFiles(bridge.home, place, args));
  },
});

const read = readingTool({
  name: 'files_read',
  description: 'Reads lines of a text file of any size, or an image.',
  input: z.object({
    workspace,
    path: text('A file in it.'),
    start_line: integer([1, Number.MAX_SAFE_INTEGER], 1, 'The first line.'),
    end_line: integer([0, Number.MAX_SAFE_INTEGER], 0, 'The last line. 0 reads 200 lines.'),
    job_id,
  }),
  ...asLines,
  async handler(args, { bridge }) {
    const { readFile } = await import('../files/read.js');
    return readIn(bridge, 'read', args, (place) => readFile(place, args));
  },
});

const git = readingTool({
  name: 'git_read',
  description:
    'Reads git in a workspace. diff compares the working files, staged and new ones too, with revision. show gives a commit, or a file as it was then.',
  input: z.object({
    workspace,
    what: z.enum(QUESTIONS, { error: `must be one of ${QUESTIONS.join(', ')}` }).describe('What to read.'),
    revision: optionalText('A commit (default HEAD), or A..B for log and diff.'),
    path: optionalText('A file or folder. show and blame also take lines: a.py:10-40.'),
    job_id: optionalText("Read the status or diff of this job's draft instead."),
  }),
  ...asLines,
  async handler(args, { bridge }) {
    if (args.job_id === null) {
      const { readGit } = await import('../git/read.js');
      return readIn(bridge, 'git', args, (place) => readGit(place, args));
    }
    const [{ permitPlace }, { readDraftGit }] = await Promise.all([
      import('../files/place.js'),
      import('../git/draft.js'),
    ]);
    const job = readJobNamed(bridge, args.job_id);
    return finish(
      bridge,
      'git',
      permitPlace(bridge, args.workspace, job).workspace,
      job,
      readDraftGit(bridge, job, args),
    );
  },
});

export const fileTools: Tool[] = [list, search, read, git];

async function readIn(
  bridge: Bridge,
  action: string,
  where: Where,
  use: (place: Place) => Promise<Reading>,
): Promise<Reading> {
  const { withPlace } = await import('../files/place.js');
  const job = where.job_id === null ? undefined : readJobNamed(bridge, where.job_id);
  return withPlace(bridge, where.workspace, job, async (place) =>
    finish(bridge, action, place.workspace, job, await use(place)),
  );
}

/** The reading is changed in place, since an image is tied to it. */
function finish(bridge: Bridge, action: string, subject: string, job: DraftJob | undefined, reading: Reading): Reading {
  bridge.audit.record({ component: 'files', action, subject, outcome: 'ok', details: job ? { job_id: job.id } : {} });
  const notes = [job && UNTRUSTED, reading.note, reading.text.includes('\uFFFD') && NOT_UTF_8].filter(Boolean);
  return notes.length > 0 ? Object.assign(reading, { note: notes.join(' ') }) : reading;
}
