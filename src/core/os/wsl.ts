// Under WSL, Claude Desktop and Cursor are Windows programs.
import { existsSync } from 'node:fs';
import { BridgeError } from '../base/errors.js';
import { basicEnvironment } from './environment.js';
import type { LaunchLine } from './launch-line.js';
import { runProgram } from './run.js';
import { findOnPath } from './search-path.js';

const WSL = 'wsl.exe';
const USUAL_CMD = '/mnt/c/Windows/System32/cmd.exe';

/** The Linux path of one of the Windows user's folders; undefined outside WSL. */
export async function windowsFolder(name: 'USERPROFILE' | 'APPDATA' | 'LOCALAPPDATA'): Promise<string | undefined> {
  if (!process.env.WSL_DISTRO_NAME) return undefined;
  const cmd = findOnPath('cmd.exe') ?? USUAL_CMD;
  const env = basicEnvironment(['WSL_INTEROP', 'WSL_DISTRO_NAME']);
  // With /u it answers in UTF-16, whatever the code page.
  const echoed = await runProgram(cmd, ['/d', '/u', '/c', 'echo', `%${name}%`], { env });
  const converted = await runProgram('wslpath', ['-u', echoed.stdout.toString('utf16le').trim()], { env });
  const folder = converted.stdout.toString().trim();
  if (echoed.exitCode === 0 && converted.exitCode === 0 && existsSync(folder)) return folder;
  throw new BridgeError('unavailable', `Windows did not say where %${name}% is.`, "Check that WSL's interop is on.");
}

/** The line as a Windows program must run it. Variables do not cross into WSL, so `env` sets them inside. */
export function fromWindows({ command, args, env }: LaunchLine): LaunchLine {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const distribution = ['--distribution', String(process.env.WSL_DISTRO_NAME)];
  return { command: WSL, args: [...distribution, '--exec', '/usr/bin/env', ...variables, command, ...args], env: {} };
}

/** The part of a line that runs in Linux. */
export function insideLinux(launch: LaunchLine): LaunchLine {
  if (launch.command !== WSL) return launch;
  const [command = WSL, ...args] = launch.args.slice(launch.args.indexOf('--exec') + 1);
  return { command, args, env: {} };
}
