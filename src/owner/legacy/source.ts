// A hermes-mcp-bridge installation, which is only ever read.

import { closeSync, constants, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { BridgeError, systemCode } from '../../core/base/errors.js';
import { type Home, locateHome } from '../../core/base/home.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { Database } from '../../core/base/store/database.js';
import { digNumber } from '../../core/base/text/json.js';
import { MIB } from '../../core/base/text/sizes.js';

export type Table<Row> = { file: string; name: string; row: z.ZodType<Row> };

export type FileText = { text: string; truncated: boolean };

/** The old bridge could not show a log past 8 MiB at all. */
const MAX_FILE_BYTES = 64 * MIB;

/** The old installation has the same layout of config and state as a home. */
export function locateLegacy(folder: string, home: Home): Home {
  const legacy = locateHome(folder || '.');
  if (!existsSync(legacy.configFile) && !existsSync(join(legacy.state, 'runs.sqlite3'))) {
    const message = `${legacy.root} has neither a bridge-config.json nor a state/runs.sqlite3.`;
    throw new BridgeError('usage', message, 'Name the folder where hermes-mcp-bridge is installed.');
  }
  const written = [home.root, home.configFile, home.state].map(realPath);
  if ([legacy.root, legacy.state].some((root) => written.some((path) => isWithin(realPath(root), path)))) {
    const message = `The home ${home.root} is part of ${legacy.root}, which must stay as it is.`;
    throw new BridgeError('usage', message, 'Choose another folder with --home.');
  }
  return legacy;
}

/** Oldest first, by column name. A database that was never made has no rows. */
export function* readRows<Row>(legacy: Home, { file, name, row }: Table<Row>): Generator<Row> {
  const path = join(legacy.state, file);
  if (!existsSync(path)) return;
  let database: Database | undefined;
  try {
    database = Database.openReadOnly(path);
    for (const found of database.sqlite.prepare(`SELECT rowid, * FROM ${name} ORDER BY rowid`).iterate()) {
      const { data, error } = row.safeParse(found);
      if (error)
        throw unreadable(path, `row ${digNumber(found, 'rowid')} has no usable ${String(error.issues[0]?.path[0])}`);
      yield data;
    }
  } catch (cause) {
    const code = systemCode(cause);
    throw code?.startsWith('SQLITE_') ? unreadable(path, code) : cause;
  } finally {
    database?.close();
  }
}

/** Undefined unless it is a regular file. A job may have had write access here, so no link is followed. */
export function readLegacyFile(path: string): FileText | undefined {
  let file: number;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (cause) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(systemCode(cause) ?? '')) return undefined;
    throw new BridgeError(
      'storage_error',
      `${path} cannot be read (${systemCode(cause)}).`,
      'Check its owner and mode.',
    );
  }
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return undefined;
    const bytes = Buffer.alloc(Math.min(stats.size, MAX_FILE_BYTES));
    const text = bytes.toString('utf8', 0, readSync(file, bytes));
    return { text: text.replace(/\r\n?/g, '\n'), truncated: stats.size > bytes.length };
  } finally {
    closeSync(file);
  }
}

function unreadable(path: string, reason: string): BridgeError {
  const action =
    'Run `./bridge.sh diagnostics` there once, stop that bridge, and try again. If it is damaged, restore it.';
  return new BridgeError(
    'storage_error',
    `${path} cannot be read as hermes-mcp-bridge 1.2 wrote it: ${reason}.`,
    action,
  );
}
