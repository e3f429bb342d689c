// Hermes's two memory files: entries divided by a line that holds only §.
import { join } from 'node:path';
import { readHermesConfig } from '../../core/agents/hermes/sources.js';
import { BridgeError } from '../../core/base/errors.js';
import { countChars } from '../../core/base/text/code-points.js';
import { foldCase } from '../../core/base/text/fold-case.js';
import { digNumber } from '../../core/base/text/json.js';
import { withFileLock } from '../../core/os/flock.js';
import { replaceFile } from './backups.js';
import { type Change, fingerprint } from './change.js';
import type { Operator } from './operator.js';
import { readText } from './text-edit.js';

export type MemoryCall = {
  profile: string;
  action: 'search' | 'add' | 'replace' | 'remove';
  target: 'memory' | 'user';
  content: string | null;
  old_text: string | null;
};

type Memory = { path: string; lock: string; limit: number };

type Usage = { entry_count: number; usage: string };

const DIVIDER = '\n§\n';
const STORES = {
  memory: { file: 'MEMORY.md', setting: 'memory_char_limit', limit: 2200 },
  user: { file: 'USER.md', setting: 'user_char_limit', limit: 1375 },
};

export function searchMemory(operator: Operator, call: MemoryCall): Usage & { target: string; entries: string[] } {
  const memory = locate(operator, call);
  const all = readEntries(memory);
  const wanted = foldCase(call.content ?? '');
  const entries = all.map(operator.mask).filter((entry) => foldCase(entry).includes(wanted));
  return { target: call.target, entries, ...usageOf(memory, all) };
}

export function planMemoryChange(operator: Operator, call: MemoryCall): Change {
  const memory = locate(operator, call);
  const edit = (entries: string[]): string[] => withinLimit(memory, entries, edited(operator, entries, call));
  const planned = usageOf(memory, edit(readEntries(memory)));
  return {
    plan: {
      [`would_${call.action}`]: true,
      target: call.target,
      ...planned,
      ...fingerprint('content', call.content ?? ''),
    },
    // Read again under the lock, since Hermes may have written since the plan was made.
    apply: () =>
      withFileLock(memory.lock, () => {
        const before = readEntries(memory);
        const entries = edit(before);
        const changed = entries.join(DIVIDER) !== before.join(DIVIDER);
        const backup = changed ? replaceFile(operator.bridge.home, memory.path, entries.join(DIVIDER)) : null;
        return { target: call.target, changed, backup, ...usageOf(memory, entries) };
      }),
  };
}

function locate(operator: Operator, { profile, target }: MemoryCall): Memory {
  const { folder, files } = operator.profile(profile);
  const { file, setting, limit } = STORES[target];
  const path = join(folder, 'memories', file);
  return {
    path: operator.access.locate(path),
    lock: `${path}.lock`,
    limit: digNumber(readHermesConfig(files), 'memory', setting) ?? limit,
  };
}

function readEntries({ path }: Memory): string[] {
  const text = (readText(path) ?? '').replace(/\r\n?/g, '\n');
  return text.split(DIVIDER).flatMap((entry) => entry.trim() || []);
}

function edited(operator: Operator, entries: string[], { action, content, old_text }: MemoryCall): string[] {
  const added = action === 'remove' ? [] : [parseEntry(content)];
  if (action === 'add') return [...new Set([...entries, ...added])];
  const wanted = old_text?.trim();
  if (!wanted) throw new BridgeError('invalid_argument', `${action} needs old_text.`, 'Give a part of the entry.');
  const matches = new Set(entries.filter((entry) => operator.mask(entry).includes(wanted)));
  if (matches.size === 1) return [...new Set(entries.flatMap((entry) => (matches.has(entry) ? added : [entry])))];
  const code = matches.size === 0 ? 'not_found' : 'conflict';
  throw new BridgeError(code, `${matches.size} entries hold old_text.`, 'Search first, and quote a part of just one.');
}

function parseEntry(content: string | null): string {
  const entry = content?.replace(/\r\n?/g, '\n').trim();
  if (entry && !entry.split('\n').includes('§') && !/[^\P{Cc}\n\t]/u.test(entry)) return entry;
  const message = 'content is empty, or holds a control character or a line with only §, which divides entries.';
  throw new BridgeError('invalid_argument', message, 'Give the text of one entry.');
}

/** Throws if an edit passes the size limit. A memory that is already over the limit may still shrink. */
function withinLimit({ limit }: Memory, before: string[], after: string[]): string[] {
  if (sizeOf(after) <= Math.max(limit, sizeOf(before))) return after;
  const message = `The memory would hold ${sizeOf(after)} characters, and its limit is ${limit}.`;
  throw new BridgeError('limit_exceeded', message, 'Shorten the entry, or first replace or remove another.');
}

function usageOf({ limit }: Memory, entries: string[]): Usage {
  return { entry_count: entries.length, usage: `${sizeOf(entries)}/${limit} chars` };
}

function sizeOf(entries: string[]): number {
  return countChars(entries.join(DIVIDER));
}
