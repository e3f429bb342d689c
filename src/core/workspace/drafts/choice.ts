// Which of a draft's changes an apply may write, and which the owner asked for.
import { BridgeError } from '../../base/errors.js';
import { oneLine } from '../../base/text/terminal.js';
import type { Change, Gap } from '../changes/compare.js';
import { NamedPaths } from '../changes/named-paths.js';
import { ancestorsOf, parentOf, type RawPath, toText } from '../changes/names.js';
import { isFolder } from '../changes/undo-task.js';
import { compileProtection, type Protection } from '../protection.js';

/** `.git`, and the other spellings that open it on a Windows drive. */
const GIT_PART = /(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)/i;

export function compileOffLimits(workspace: string, protection: Protection): (change: Change) => boolean {
  const isProtected = compileProtection(protection);
  return ({ path, before, after }) =>
    GIT_PART.test(path) || [before, after].some((side) => side && isProtected(workspace, toText(path), isFolder(side)));
}

/** The changes at exactly these paths, with the folders that come or go with them. */
export function chooseExactly(changes: Change[], paths: RawPath[]): Change[] {
  const named = new Set(paths);
  const chosen = new Set(changes.filter((change) => !change.protected && named.has(change.path)));
  const parents = new Set([...chosen].flatMap(({ path }) => ancestorsOf(path)));
  // A folder that still holds other files stays. A file that makes way for a folder has to be named itself.
  const isImplied = ({ path, before, after }: Change): boolean => parents.has(path) && !(before && after);
  return changes.filter((change) => chosen.has(change) || isImplied(change));
}

/** The changes at or below `given`, or all if it is empty, with the new folders that lead to them. */
export function chooseChanges(
  { changes, gaps }: { changes: Change[]; gaps: Gap[] },
  workspace: string,
  given: string[],
): Change[] {
  // A new folder comes only for the sake of what is applied in it, unless the job left it empty.
  const occupied = new Set([...changes, ...gaps].map(({ path }) => parentOf(path)));
  const offered = changes.filter((change) => !change.protected && (change.before || !occupied.has(change.path)));
  const asked = new NamedPaths(workspace, given.length > 0 ? given : ['.']);
  // The workspace itself may be named even if nothing in it changed.
  const unmatched = asked.findUnmatched(['', ...offered.map(({ path }) => path)]);
  if (unmatched !== undefined) {
    const message = `Nothing was changed: the draft has nothing to apply at ${oneLine(unmatched)}.`;
    throw new BridgeError('not_found', message, 'Give paths as its diff lists them, from the workspace down.');
  }
  const chosen = new Set(offered.filter(({ path }) => asked.covers(path)));
  const parents = new Set([...chosen].flatMap(({ path, after }) => (after ? ancestorsOf(path) : [])));
  return changes.filter((change) => chosen.has(change) || (parents.has(change.path) && !isFolder(change.before)));
}
