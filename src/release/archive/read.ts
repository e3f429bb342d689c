import { basename } from 'node:path';
import { BridgeError } from '../../core/base/errors.js';
import type { ObjectFormat } from '../git/repository.js';
import { broken, reasonOf } from '../refusals.js';
import { parseArchiveName } from './formats.js';
import { ArchiveContents } from './listing.js';

/** Lists an archive without extracting it. The content of the small files named in `keep` is held on to. */
export async function readArchive(path: string, format: ObjectFormat, keep: string[] = []): Promise<ArchiveContents> {
  const contents = new ArchiveContents(format, keep);
  const packing = parseArchiveName(path)?.format ?? 'unreadable';
  try {
    if (packing === 'unreadable') throw new Error('its format cannot be read');
    if (packing === 'zip') await (await import('./zip.js')).readZip(path, contents);
    else await (await import('./tar.js')).readTar(path, packing === 'tar' ? undefined : packing, contents);
  } catch (error) {
    // A decompressor that is missing says nothing against the release.
    if (error instanceof BridgeError) {
      throw new BridgeError(error.code, `${basename(path)} cannot be read: ${error.message}`, error.action);
    }
    throw broken(`${basename(path)} is not a sound archive: ${reasonOf(error)}.`);
  }
  return contents;
}
