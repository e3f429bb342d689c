import type { Bridge } from '../base/bridge/bridge.js';
import { type Check, check } from '../base/check.js';
import { BridgeError } from '../base/errors.js';
import { findProgram } from '../os/find.js';
import { guardLaunch } from '../os/start.js';

/** Nobody waits for the notify command, so one that cannot start would otherwise go unnoticed. */
export async function notifyChecks({ home, config }: Bridge): Promise<Check[]> {
  const [program, ...args] = config.notify.command;
  if (program === undefined) return [];
  const find = (name: string, action: string): string => {
    const found = findProgram(home, name);
    if (found) return found;
    throw new BridgeError('unavailable', `${name} is not a program that can be run.`, action);
  };
  return [
    await check('Notify', () => {
      find('timeout', 'Install coreutils.');
      const file = find(program, 'Correct notify.command: the program, then each argument as an item of its own.');
      // The bridge silently refuses to run a script that a job could have written, so doctor has to report it.
      return guardLaunch({ file, args, env: {}, cwd: home.root }).file;
    }),
  ];
}
