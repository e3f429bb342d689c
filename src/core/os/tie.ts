import { basicEnvironment } from './environment.js';
import { findOnPath } from './search-path.js';
import { guardLaunch, type Launch, readOutputNow } from './start.js';

const TIMEOUT_MS = 10_000;

/**
 * Has the kernel send `signal` to the program when this process dies, even by SIGKILL. That takes util-linux's
 * `setpriv`. Where there is none, or only BusyBox's, the launch comes back unchanged.
 */
export function tieToThisProcess(launch: Launch, signal: 'TERM' | 'KILL'): Launch {
  const file = findOnPath('setpriv');
  const help = file && readOutputNow({ file, args: ['--help'], env: basicEnvironment() }, TIMEOUT_MS);
  if (!file || !help?.includes('--pdeathsig')) return launch;
  const inner = guardLaunch(launch);
  return { ...inner, file, args: ['--pdeathsig', signal, inner.file, ...inner.args] };
}
