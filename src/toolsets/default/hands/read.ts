import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Config } from '../../../core/base/config/schema.js';
import { BridgeError } from '../../../core/base/errors.js';
import { countChars } from '../../../core/base/text/code-points.js';
import { type Held, refuseHardLinks } from '../../../core/os/files/beneath.js';

/** The whole of a text file, exactly as saved, a BOM included. A file past a limit is refused, never cut. */
export async function readText(
  file: Held,
  { max_read_bytes, max_read_chars }: Config['hands'],
): Promise<{ content: string; bytes: number }> {
  refuseUnlessPlain(file);
  // One byte past the limit shows that the file is too large, also if it is still growing.
  const data = await buffer(createReadStream(file.path, { end: max_read_bytes }));
  if (data.length > max_read_bytes) throw tooLarge(`${max_read_bytes} bytes`, 'max_read_bytes');
  if (data.includes(0) || !isUtf8(data)) {
    throw new BridgeError('policy_denied', 'The file is not UTF-8 text.', 'Ask an agent to inspect or convert it.');
  }
  const content = data.toString();
  if (countChars(content) > max_read_chars) throw tooLarge(`${max_read_chars} characters`, 'max_read_chars');
  return { content, bytes: data.length };
}

function refuseUnlessPlain({ stats }: Held): void {
  if (stats.isDirectory()) throw new BridgeError('policy_denied', 'The path is a folder.', 'Use hands_list for it.');
  if (!stats.isFile()) {
    throw new BridgeError('policy_denied', 'The path is a pipe, socket or device.', 'Name a regular file.');
  }
  refuseHardLinks(stats);
}

function tooLarge(limit: string, setting: string): BridgeError {
  const action = `Ask an agent for the part you need, or ask the owner to raise hands.${setting}.`;
  return new BridgeError('limit_exceeded', `The file has more than ${limit}.`, action);
}
