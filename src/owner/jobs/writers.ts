import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { writersIn } from '../../core/jobs/job-changes.js';
import { sweep } from '../../core/jobs/supervisors.js';
import { shortId } from './ids.js';

/** Refuses while a job works in the folder itself, since what we wrote would be recorded as that job's. */
export function checkNoWriter(bridge: Bridge, workspace: string): void {
  sweep(bridge);
  const [writer] = writersIn(bridge, workspace);
  if (!writer) return;
  const message = `${shortId(writer.id)} is running in this workspace.`;
  throw new BridgeError('busy', message, 'Wait for it, or cancel it, then try again.');
}
