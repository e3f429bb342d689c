import { BridgeError } from '../../base/errors.js';
import { oneLine } from '../../base/text/terminal.js';
import { CONFLICT_REASONS } from '../changes/undo-plan.js';

const NAMED_CONFLICTS = 10;

export const APPLY_CONFLICTS = {
  ...CONFLICT_REASONS,
  changed_both: 'was changed by you too, in a way that cannot be merged',
  read_only: 'lies in a folder where your settings do not let jobs write',
  not_committable: "differs from what you have committed or staged, where the draft's edit lies",
  filtered: 'goes through a git filter, which an apply does not run',
  other_repository: 'belongs to a submodule or another repository',
} as const;

export type Conflict = { path: string; reason: keyof typeof APPLY_CONFLICTS };

export const OF_COMMITS: Conflict['reason'][] = ['not_committable', 'filtered', 'other_repository'];

export function refuseConflicts(conflicts: Conflict[]): void {
  if (conflicts.length === 0) return;
  const named = conflicts
    .slice(0, NAMED_CONFLICTS)
    .map(({ path, reason }) => `${oneLine(path)} ${APPLY_CONFLICTS[reason]}`);
  if (conflicts.length > named.length) named.push(`and ${conflicts.length - named.length} more`);
  throw new BridgeError('conflict', `Nothing was changed: ${named.join('; ')}.`, wayOut(conflicts));
}

function wayOut(conflicts: Conflict[]): string {
  if (conflicts.some(({ reason }) => reason === 'read_only'))
    return 'Name the other paths to apply only those, or see `bridge workspace list`.';
  if (conflicts.every(({ reason }) => OF_COMMITS.includes(reason)))
    return 'Apply it without --commit or --branch, and commit by hand.';
  return 'Name the other paths to apply only those, or pass --branch NAME and merge with git.';
}
