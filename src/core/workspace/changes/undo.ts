import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { oneLine } from '../../base/text/terminal.js';
import { exclusively } from '../../os/lock.js';
import { findPart, UNDO_LOCK, undoMarker } from './layout.js';
import { toText } from './names.js';
import { hashOf, readStored } from './packs.js';
import { type Choice, narrowTask } from './undo-choice.js';
import { CONFLICT_REASONS, type UndoPlan } from './undo-plan.js';
import { type Direction, loadTask, type UndoTask } from './undo-task.js';
import { writeMoves } from './undo-write.js';

const NAMED_CONFLICTS = 10;

/** What `applyUndo` would do now. It changes nothing. */
export function planUndo(home: Home, id: string, direction: Direction, choice: Choice = {}): UndoPlan {
  return narrowTask(loadTask(home, id, direction), choice).plan;
}

/**
 * Takes back the job's changes or, with 'redo', makes them again. Returns the plan that it carried out. `check` can
 * refuse by throwing. It runs under the undo lock, and no job starts while that is held.
 */
export function applyUndo(
  home: Home,
  id: string,
  direction: Direction,
  choice: Choice = {},
  check?: () => void,
): Promise<UndoPlan> {
  return exclusively(home, UNDO_LOCK, () => {
    check?.();
    const whole = loadTask(home, id, direction);
    const { task, plan } = narrowTask(whole, choice);
    verifyNoConflicts(plan);
    if (plan.steps.length === 0 && !task.resuming) return plan;
    verifyStoredContent(task);
    const scope = (choice.paths ?? []).join('\0');
    if (!task.resuming) markUnfinished(home, id, scope);
    writeMoves(task, whole);
    // Keep the marker of an interrupted undo, unless this run covered the whole job or the same paths.
    if (scope === '' || scope === readFileSync(undoMarker(home, id), 'utf8')) rmSync(undoMarker(home, id));
    return plan;
  });
}

export function verifyNoConflicts({ conflicts }: UndoPlan): void {
  if (conflicts.length === 0) return;
  const named = conflicts
    .slice(0, NAMED_CONFLICTS)
    .map(({ path, reason }) => `${oneLine(path)} ${CONFLICT_REASONS[reason]}`);
  if (conflicts.length > named.length) named.push(`and ${conflicts.length - named.length} more`);
  const action = 'Undo later jobs first, or leave these out: name the paths to put back, or pass --skip-conflicts.';
  throw new BridgeError('conflict', `Nothing was changed: ${named.join('; ')}.`, action);
}

function verifyStoredContent({ moves }: UndoTask): void {
  for (const { path, to, source } of moves) {
    if (!to?.content || hashOf(readStored(source, to.content)) === to.content.hash) continue;
    const message = `Nothing was changed: the recorded copy of ${oneLine(toText(path))} is damaged.`;
    throw new BridgeError('storage_error', message, 'Restore the files from version control or a backup.');
  }
}

/** Writes the marker, with the chosen paths if any. It keeps the record from being pruned, unless pruning has begun. */
function markUnfinished(home: Home, id: string, scope: string): void {
  writeFileSync(undoMarker(home, id), scope, { mode: 0o600 });
  try {
    findPart(home, id, 'report');
  } catch (error) {
    rmSync(undoMarker(home, id), { force: true });
    throw error;
  }
}
