import type { Check } from '../../core/base/check.js';
import { ignoredEntries } from '../../core/os/search-path.js';

/** Warns of the PATH entries that the bridge ignores, to explain why it misses a program that the shell finds. */
export async function searchPathChecks(): Promise<Check[]> {
  const ignored = ignoredEntries(process.env.PATH ?? '');
  return ignored.map(({ entry, reason, action }) => ({
    name: 'PATH',
    status: 'WARN',
    detail: `${entry || 'An empty entry'} is ignored when the bridge looks for its own programs, because it ${reason}.`,
    fix: `Your own shell still searches it. If the bridge needs a program from there: ${action}`,
  }));
}
