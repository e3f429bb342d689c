import { attemptTraced } from '../core/base/attempt.js';
import { Bridge } from '../core/base/bridge/bridge.js';
import { locateHome } from '../core/base/home.js';
import { startWrittenFolders } from '../core/jobs/past-writes.js';
import { guardPrograms } from '../core/os/trust.js';
import { writableFolders } from '../core/workspace/grants.js';

/** Opens a command's home. From here on, the bridge refuses to run programs from folders that jobs may write to. */
export function openBridge(homeFlag: string | undefined): Bridge {
  const bridge = new Bridge(locateHome(homeFlag));
  guardPrograms(bridge.home, () => {
    // A broken config or database is ignored: no job can start with one anyway, and doctor must still run its checks.
    attemptTraced(() => startWrittenFolders(bridge));
    return attemptTraced(() => writableFolders(bridge)) ?? [];
  });
  return bridge;
}
