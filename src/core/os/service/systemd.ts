import { homedir } from 'node:os';
import { join } from 'node:path';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { BridgeError } from '../../base/errors.js';
import { clip } from '../../base/text/code-points.js';
import { MIB } from '../../base/text/sizes.js';
import { basicEnvironment } from '../environment.js';
import { type RunResult, runProgram } from '../run.js';
import { findOnPath } from '../search-path.js';

/** Longer than systemd's own 90 s for a stop. */
const TIMEOUT_MS = 100_000;

export const NO_SYSTEMD_ADVICE =
  'Under WSL, set systemd=true under [boot] in /etc/wsl.conf and run `wsl.exe --shutdown`. Or run it in a terminal.';

export async function hasUserManager(): Promise<boolean> {
  if (!findOnPath('systemctl')) return false;
  return (await run('systemctl', ['show', '--property=Version'])).exitCode === 0;
}

export async function requireUserManager(): Promise<void> {
  if (await hasUserManager()) return;
  throw new BridgeError('unavailable', 'No systemd user manager is running.', NO_SYSTEMD_ADVICE);
}

/** Runs one of systemd's programs on the user's own manager, and returns what it printed. */
export async function askSystemd(program: 'systemctl' | 'journalctl', ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await run(program, args);
  if (exitCode === 0) return stdout.toString();
  const message = `\`${program} --user ${args.join(' ')}\` failed: ${clip(stderr.toString().trim(), 300)}`;
  throw new BridgeError('unavailable', message, 'Run it by hand to see more.');
}

/** The text of the user's unit of that name and of the system's, where they exist. */
export function unitTexts(unit: string): string[] {
  const folders = [join(homedir(), '.config/systemd/user'), '/etc/systemd/system'];
  return folders.flatMap((folder) => readSettingsFile(join(folder, unit)) ?? []);
}

function run(program: string, args: string[]): Promise<RunResult> {
  const env = basicEnvironment(['DBUS_SESSION_BUS_ADDRESS']);
  return runProgram(program, ['--user', ...args], { env, timeoutMs: TIMEOUT_MS, maxBytes: 8 * MIB });
}
