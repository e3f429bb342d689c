import type { Check } from '../../core/base/check.js';
import { ignoredEntries } from '../../core/os/search-path.js';

/** Warns of the PATH entries that the bridge ignores, to explain why it misses a program that the shell finds. */
export async function searchPathChecks(): Promise<Check[]> {
  const ignored = ignoredEntries(process.env.PATH ?? '');
  return ignored.map(({ entry, reason, action }) => ({
    name: 'PATH',
    status: 'WARN',
    detail: `${entry || 'An empty entry'} is ignored when the bridge looks for its own programs, because it ${reason}.`,
    // Clients read the same advice in errors, where it speaks of the owner.
    fix: `This matters only if the bridge needs a program from there, since your own shell still searches it. ${action.replace(/^The owner can/, 'You can')}`,
  }));
}
