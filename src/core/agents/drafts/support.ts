// A job is accepted only where the sandbox starts. The trial takes a tenth of a second, so a server skips it
// for a job that closely follows one which completed.
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { stateOf } from '../../jobs/queries.js';
import { probeSandbox, type Working } from '../../os/sandbox/probe.js';
import type { Support } from '../../os/sandbox/sandbox.js';

/** It is not stored, since another process may run under other limits, such as those of a service. */
const lastAccepted = new WeakMap<Home, { id: string; probe: Working }>();

/** What the sandbox of the job `id` can use. Throws if there is no sandbox. */
export async function requireSandbox({ home, db }: Bridge, id: string): Promise<Support> {
  const last = lastAccepted.get(home);
  const probe = await probeSandbox(home, last && stateOf(db, last.id) === 'completed' ? last.probe : undefined);
  if (!probe.works) {
    const message = `This job runs only in a sandbox. ${probe.problem}`;
    throw new BridgeError('unavailable', message, `The owner can mend it: ${probe.remedy}`);
  }
  lastAccepted.set(home, { id, probe });
  return probe.support;
}
