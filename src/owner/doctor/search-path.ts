import type { Check } from '../../core/base/check.js';
import { ignoredEntries } from '../../core/os/search-path.js';

/** A program that the owner's shell finds and the bridge does not would otherwise be a riddle. */
export async function searchPathChecks(): Promise<Check[]> {
  const ignored = ignoredEntries(process.env.PATH ?? '');
  return ignored.map(({ entry, reason, action }) => ({
    name: 'PATH',
    status: 'WARN',
    detail: `${entry || 'An empty entry'} is ignored when the bridge looks for its own programs, because it ${reason}.`,
    fix: `Your own shell still searches it. If the bridge needs a program from there: ${action}`,
  }));
}
