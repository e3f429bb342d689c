import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { BridgeError } from '../../../core/base/errors.js';
import { imageFormatOf } from '../../../core/base/images.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { type Held, refuseHardLinks } from '../../../core/os/files/beneath.js';
import { withImage } from '../../declare/image.js';
import { type Place, pathIn, withVisible } from './place.js';
import { fitLines, fitText, PAGE_CHARS, type Reading } from './reading.js';

/** An `end_line` of 0 stands for none. */
type Range = { start_line: number; end_line: number };

const DEFAULT_LINES = 200;
const SNIFFED_BYTES = 8000;
/** As base64 this stays under the 5 MB that models' APIs take. */
const MAX_IMAGE_BYTES = 3 * MIB;

const UTF_16: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

export function readFile(place: Place, asked: Range & { path: string }): Promise<Reading> {
  if (asked.end_line !== 0 && asked.end_line < asked.start_line) {
    throw new BridgeError('invalid_argument', 'end_line lies before start_line.', 'Raise it, or leave it out.');
  }
  return withVisible(place, pathIn(place, asked.path), async (file) => {
    const head = await readStart(file, SNIFFED_BYTES);
    const image = imageFormatOf(head);
    if (image) return readImage(file, image.type);
    const encoding = UTF_16[head.toString('hex', 0, 2)];
    if (!encoding && head.includes(0)) {
      const message = 'The file is neither text nor a PNG, JPEG, GIF or WebP image.';
      throw new BridgeError('invalid_argument', message, 'Start a job with mode "read" to inspect it.');
    }
    return readPage(decode(file, encoding, place.deadline), asked);
  });
}

/** The first bytes of a regular file that has no second name. */
export function readStart({ path, stats }: Held, bytes: number): Promise<Buffer> {
  if (stats.isDirectory()) throw new BridgeError('invalid_argument', 'The path is a folder.', 'Use files_list.');
  if (!stats.isFile()) {
    throw new BridgeError('policy_denied', 'The path is a pipe, socket or device.', 'Name a regular file.');
  }
  refuseHardLinks(stats);
  return buffer(createReadStream(path, { end: bytes - 1 }));
}

async function readImage(file: Held, type: string): Promise<Reading> {
  const bytes = await readStart(file, MAX_IMAGE_BYTES + 1);
  if (bytes.length <= MAX_IMAGE_BYTES) return withImage({ text: `${type}, ${bytes.length} bytes` }, type, bytes);
  const message = `The image has more than ${MAX_IMAGE_BYTES / MIB} MiB.`;
  throw new BridgeError('limit_exceeded', message, 'Have a job make a smaller one, and read that with its job_id.');
}

async function* decode(file: Held, encoding: string | undefined, deadline: AbortSignal): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of createReadStream(file.path)) {
    if (deadline.aborted) {
      throw new BridgeError('limit_exceeded', 'That line lies too far into the file.', 'Have a job read it.');
    }
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder.decode();
}

/** Keeps no more than a page and a chunk in memory, whatever the size of the file or of a line. */
async function readPage(chunks: AsyncIterable<string>, { start_line, end_line }: Range): Promise<Reading> {
  let [line, kept, endsOpen] = [1, '', false];
  for await (const chunk of chunks) {
    let from = 0;
    for (; line < start_line; line++) {
      from = chunk.indexOf('\n', from) + 1;
      if (from === 0) break;
    }
    if (chunk !== '') endsOpen = !chunk.endsWith('\n');
    if (line === start_line) kept += chunk.slice(from);
    if (kept.length > PAGE_CHARS) break;
  }
  if (kept === '' && start_line > 1) {
    const message = `The file ends at line ${endsOpen ? line : line - 1}.`;
    throw new BridgeError('invalid_argument', message, 'Pass a smaller start_line.');
  }
  const lines = kept.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const shown = fitLines(lines.slice(0, end_line ? end_line - start_line + 1 : DEFAULT_LINES));
  const next_line = start_line + Math.max(shown.length, 1);
  if (shown.length === 0 && lines[0]) {
    const more = `Line ${start_line} is longer than a page, and is cut. Any further lines start at ${next_line}.`;
    return { ...fitText(lines[0], more), more, next_line };
  }
  if (shown.length === lines.length) return { text: shown.join('') };
  const isShort = end_line === 0 || next_line <= end_line;
  return { text: shown.join(''), next_line, ...(isShort && { more: `Go on with start_line ${next_line}.` }) };
}
