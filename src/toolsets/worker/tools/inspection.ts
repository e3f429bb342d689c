// The tools of the inner MCP server, which are all that a batch's model can do. Only a private Hermes gets them.
import * as z from 'zod';
import type { JsonObject } from '../../../core/base/text/json.js';
import { auditJob } from '../../../core/jobs/audit.js';
import { integer, text } from '../../declare/arguments.js';
import { anyObject } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';
import { readExcerpt, readMetadata, readSlice, readStrings } from '../inspect/content.js';
import { findFiles, findText } from '../inspect/find.js';
import { probeMedia } from '../inspect/media.js';
import type { InspectionTool } from '../inspect/names.js';
import { type Allowed, withReadable, withReadableFile } from '../inspect/scope.js';
import type { WorkerJob } from '../job.js';

type Inspection<Shape extends z.ZodRawShape = z.ZodRawShape> = {
  description: string;
  of: 'file' | 'folder';
  /** The arguments besides `path`. */
  shape: Shape;
  inspect(held: Allowed, args: z.output<z.ZodObject<Shape>>): JsonObject | Promise<JsonObject>;
};

const PATHS = {
  file: text('A file: absolute, or relative to a readable folder.'),
  folder: text('A folder: absolute, or relative to a readable folder.').default('.'),
};
const limit = integer([1, 500], 100, 'Most entries to return, 1 to 500.');
const query = text('The text to look for, taken literally and in any case.').min(1, { error: 'must not be empty' });

const INSPECTIONS: Record<InspectionTool, Inspection> = {
  list_workspace_files: inspection({
    description: 'Lists the files below a folder.',
    of: 'folder',
    shape: { limit },
    inspect: (folder, args) => findFiles(folder, '', args.limit),
  }),
  read_text_excerpt: inspection({
    description: 'Reads the start of a text file.',
    of: 'file',
    shape: { max_chars: integer([1, 30_000], 4000, 'Characters to read, 1 to 30000.') },
    inspect: (file, args) => readExcerpt(file, args.max_chars),
  }),
  get_file_metadata: inspection({
    description: "A file's size, type, first bytes, entropy and SHA-256.",
    of: 'file',
    shape: {},
    inspect: (file) => readMetadata(file),
  }),
  read_binary_slice: inspection({
    description: 'Reads bytes of a file, as hex.',
    of: 'file',
    shape: {
      offset: integer([0, Number.MAX_SAFE_INTEGER], 0, 'The first byte to read.'),
      length: integer([1, 65_536], 256, 'Bytes to read, 1 to 65536.'),
    },
    inspect: async (file, args) => ({ hex: (await readSlice(file, args.offset, args.length)).toString('hex') }),
  }),
  extract_printable_strings: inspection({
    description: 'Finds runs of readable ASCII in a binary file.',
    of: 'file',
    shape: { limit },
    inspect: (file, args) => readStrings(file, args.limit),
  }),
  search_file_names: inspection({
    description: 'Finds the files below a folder whose name holds a text.',
    of: 'folder',
    shape: { query, limit },
    inspect: (folder, args) => findFiles(folder, args.query, args.limit),
  }),
  search_text: inspection({
    description: 'Finds the lines that hold a text, in the text files below a folder.',
    of: 'folder',
    shape: { query, limit },
    inspect: (folder, args) => findText(folder, args.query, args.limit),
  }),
  run_ffprobe: inspection({
    description: 'The format, duration, streams and tags of an audio, video or image file.',
    of: 'file',
    shape: {},
    inspect: async (file) => ({ media: await probeMedia(file) }),
  }),
};

export function inspectionTools(job: WorkerJob): Tool[] {
  return Object.entries(INSPECTIONS).map(([name, { description, of, shape, inspect }]) =>
    readingTool({
      name,
      description,
      input: z.object({ path: PATHS[of], ...shape }),
      output: () => anyObject,
      toText: (result) => JSON.stringify(result),
      async handler(args, { bridge }) {
        const path = String(args.path);
        const hold = of === 'file' ? withReadableFile : withReadable;
        let outcome = 'refused';
        try {
          const result = await hold(job.spec.scope, path, async (held) => inspect(held, args));
          outcome = 'ok';
          return result;
        } finally {
          auditJob(bridge, job, 'inspect', outcome, { tool: name, path });
        }
      },
    }),
  );
}

/** Has the compiler check `inspect` against the arguments in `shape`. */
function inspection<Shape extends z.ZodRawShape>(definition: Inspection<Shape>): Inspection {
  return definition;
}
