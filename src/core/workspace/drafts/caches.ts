// One run of a Python project's tests writes a cache beside every package. Listed in full, those would bury the ignored
// files that the owner may miss, such as a build's output.
import { basename } from 'node:path';
import type { Review } from './layout.js';

type NotApplied = Review['notApplied'];

/** Matches a path up to its first cache folder. Some hold a `.gitignore` of their own, so their files come one by one. */
const CACHE = /^(?:.*?\/)??(?:__pycache__|\.(?:pytest|mypy|ruff)_cache)(?=\/|$)/s;

/** Puts the ignored caches last, with one entry for each name. Folders that share a name become a pattern. */
export function foldCaches(entries: NotApplied): NotApplied {
  const others: NotApplied = [];
  const caches = new Map<string, string>();
  for (const entry of entries) {
    const folder = entry.reason === 'ignored' && CACHE.exec(entry.path)?.[0];
    if (!folder) others.push(entry);
    else {
      const name = basename(folder);
      caches.set(name, (caches.get(name) ?? folder) === folder ? folder : `**/${name}`);
    }
  }
  return [...others, ...[...caches.values()].map((path) => ({ path, reason: 'ignored' as const }))];
}
