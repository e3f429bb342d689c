import { Bridge } from '../core/base/bridge/bridge.js';
import { debugError, toBridgeError } from '../core/base/errors.js';
import { locateHome } from '../core/base/home.js';
import { startRecord } from '../core/jobs/past-writes.js';
import { guardPrograms } from '../core/os/trust.js';
import { writableFolders } from '../core/workspace/grants.js';

/** Opens the home that a command works on. From here on, no program runs from a folder that its settings make writable. */
export function openBridge(homeFlag: string | undefined): Bridge {
  const bridge = new Bridge(locateHome(homeFlag));
  guardPrograms(bridge.home, () => {
    unlessBroken(() => startRecord(bridge));
    return unlessBroken(() => writableFolders(bridge)) ?? [];
  });
  return bridge;
}

/** No job can start with a broken config or database, and doctor must still be able to run its probes. */
function unlessBroken<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (cause) {
    debugError(toBridgeError(cause));
    return undefined;
  }
}
