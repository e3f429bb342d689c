import { join } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { type Home, stateFolder } from '../../../core/base/home.js';
import { withNewFolder } from '../../../core/os/files/scratch.js';
import { runProgram } from '../../../core/os/run.js';
import { writeHermesHome } from './home.js';

const TIMEOUT_MS = 20_000;

/** Uses `hermes acp --version`, since plain `--version` also asks PyPI for updates. */
export async function hermesVersion(home: Home, binary: string): Promise<string> {
  return withNewFolder(join(stateFolder(home, 'worker'), 'version-'), async (folder) => {
    const env = writeHermesHome(folder, {});
    const { stdout } = await runProgram(binary, ['acp', '--version'], { env, cwd: folder, timeoutMs: TIMEOUT_MS });
    const version = /\d+\.\d+\.\d+/.exec(stdout.toString())?.[0];
    if (version) return version;
    throw new BridgeError('unavailable', `${binary} did not tell its version.`, 'Check worker.hermes_binary.');
  });
}
