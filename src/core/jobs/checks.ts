import type { Bridge } from '../base/bridge/bridge.js';
import { type Check, check, type Finding } from '../base/check.js';
import { toIsoTime } from '../base/clock.js';
import { ownerCommand } from '../base/config/owner-command.js';
import { BridgeError } from '../base/errors.js';
import type { Home } from '../base/home.js';
import { findProgram } from '../os/find.js';
import { guardLaunch } from '../os/start.js';
import { readLastPost } from './ntfy.js';

/** Nobody waits for a notice, so one that cannot be sent would otherwise go unnoticed. These checks send none. */
export async function notifyChecks(bridge: Bridge): Promise<Check[]> {
  const posts = bridge.config.notify.url ? [await check('Notify by ntfy', () => lastPost(bridge.home))] : [];
  return [...posts, ...(await commandChecks(bridge))];
}

function lastPost(home: Home): Finding {
  const last = readLastPost(home);
  const fix = ownerCommand(home, 'notify', 'test');
  if (!last) return { status: 'WARN', detail: 'No notice has been posted yet.', fix };
  const latest = `The latest notice, at ${toIsoTime(last.at)},`;
  return last.problem ? { status: 'WARN', detail: `${latest} failed. ${last.problem}`, fix } : `${latest} was accepted`;
}

async function commandChecks({ home, config }: Bridge): Promise<Check[]> {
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
