// Turns an input path into items.
import { createReadStream } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { isWithin, realPath } from '../../../core/base/paths.js';
import { clip } from '../../../core/base/text/code-points.js';
import { rethrowAccessError } from '../../../core/os/files/beneath.js';
import { entryAt } from '../../../core/os/trust.js';
import { readMetadata, readSlice } from '../inspect/content.js';
import {
  type Allowed,
  filesBelow,
  requirePlainFile,
  type Scope,
  withReadable,
  withReadableFile,
} from '../inspect/scope.js';
import type { BatchSpec } from '../job.js';
import { SELF_TEST } from '../tasks.js';
import { readCsv } from './csv.js';
import type { InputItem } from './input-item.js';
import { readJsonl } from './jsonl.js';

const HEAD_BYTES = 16_384;
const SAMPLE_ITEMS = 20;

type Reach = Pick<BatchSpec, 'scope' | 'inputRoots'>;

/**
 * By naming a path on the command line, the owner lets this one batch read it. A folder is also opened to the model's
 * tools. A file's folder is not, since it may be the owner's whole home.
 */
export function ownersReach(scope: Scope, paths: string[]): Reach {
  const outside = paths.filter((path) => !scope.roots.some((root) => isBelow(root, path)));
  const folders = outside.filter((path) => entryAt(path)?.isDirectory());
  return { scope: { ...scope, roots: [...scope.roots, ...folders] }, inputRoots: [...new Set(outside.map(dirname))] };
}

function isBelow(root: string, path: string): boolean {
  return isWithin(root, path) || isWithin(realPath(root), path);
}

export function inputScope({ scope, inputRoots = [] }: Reach): Scope {
  return { ...scope, roots: [...scope.roots, ...inputRoots] };
}

export function readInput(
  spec: BatchSpec,
  path: string,
  stop: AbortSignal,
  take: (item: InputItem) => void,
): Promise<void> {
  const scope = inputScope(spec);
  return withInput(scope, path, async (input) => {
    if (spec.task.type === SELF_TEST) return take(wholeFile(input.name, { path: input.name }));
    if (input.stats.isDirectory()) {
      for (const { relative } of filesBelow(input)) take(await describeFile(scope, join(input.name, relative), stop));
      return;
    }
    const lines = await readLines(requirePlainFile(input));
    for await (const item of lines ?? [await describeFile(scope, input.name, stop)]) take(item);
  });
}

/** Returns the input's absolute path. Refuses a file whose first lines are all unreadable, as likely a mistake. */
export function checkInput(scope: Scope, path: string): Promise<string> {
  return withInput(scope, path, async (input) => {
    if (input.stats.isDirectory()) return input.name;
    const errors: (string | undefined)[] = [];
    for await (const { error } of (await readLines(requirePlainFile(input))) ?? []) {
      if (errors.push(error) === SAMPLE_ITEMS) break;
    }
    if (errors.length === 0 || errors.includes(undefined)) return input.name;
    const action = 'JSONL needs one object on each line, and CSV needs its header on the first.';
    throw new BridgeError('invalid_argument', `It starts with no readable record. ${errors[0]}`, action);
  });
}

/** A batch can have many inputs, so an error says which one it is about. */
async function withInput<T>(scope: Scope, path: string, use: (input: Allowed) => Promise<T>): Promise<T> {
  try {
    return await withReadable(scope, path, use);
  } catch (cause) {
    if (!(cause instanceof BridgeError)) throw cause;
    throw new BridgeError(cause.code, `Input ${clip(path, 300)}: ${cause.message}`, cause.action, { cause });
  }
}

/** Undefined for a file that is a single item as a whole. */
async function readLines(file: Allowed): Promise<AsyncGenerator<InputItem> | undefined> {
  const extension = extname(file.name).toLowerCase();
  const head = await readSlice(file, 0, HEAD_BYTES).catch(rethrowAccessError);
  if (['.jsonl', '.ndjson'].includes(extension)) return readJsonl(file.name, createReadStream(file.path));
  if (['.csv', '.tsv'].includes(extension)) return readCsv(file.name, head.toString(), createReadStream(file.path));
  return undefined;
}

async function describeFile(scope: Scope, path: string, stop: AbortSignal): Promise<InputItem> {
  try {
    return wholeFile(path, await withReadableFile(scope, path, (file) => readMetadata(file, stop)));
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    return { sourcePath: path, file: path, line: null, error: error.message };
  }
}

function wholeFile(path: string, facts: object): InputItem {
  return { sourcePath: path, file: path, line: null, input: JSON.stringify(facts) };
}
