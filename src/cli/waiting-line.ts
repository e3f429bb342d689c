import { existsSync } from 'node:fs';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { debugError, toBridgeError } from '../core/base/errors.js';
import { databaseFile } from '../core/base/store/database.js';
import { formatCount } from '../core/base/text/units.js';
import { waitingDrafts } from '../core/jobs/fate.js';
import { openBridge } from './open.js';
import { printText } from './output.js';

/** Ends the overview with the drafts that wait, if there are any. A broken home must not keep the owner from the help. */
export function printWaitingDrafts(): void {
  try {
    const bridge = openBridge(undefined);
    const count = existsSync(databaseFile(bridge.home)) ? waitingDrafts(bridge).length : 0;
    const command = ownerCommand(bridge.home, 'approvals');
    if (count > 0) printText(`\nWaiting for your review: ${formatCount(count, 'draft')}. Run: ${command}`);
  } catch (cause) {
    debugError(toBridgeError(cause));
  }
}
