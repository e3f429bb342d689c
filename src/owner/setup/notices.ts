// `bridge notify set|test`.
import { randomBytes } from 'node:crypto';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { notifySection } from '../../core/base/config/sections/notify.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { clip } from '../../core/base/text/code-points.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { testNotice } from '../../core/jobs/notice.js';
import { commandLaunch } from '../../core/jobs/notify.js';
import { postNotice } from '../../core/jobs/ntfy.js';
import { editConfig } from '../../core/os/edit-config.js';
import { runProgram } from '../../core/os/run.js';
import type { Launch } from '../../core/os/start.js';

/** `isNew` says that the bridge made the topic up, so the owner has yet to see it. */
export type Topic = { url: string; isNew: boolean };

/** On ntfy.sh a topic needs no account, and its name is all that keeps others out. Hex is easy to type on a phone. */
export function newTopic(): Topic {
  return { url: `https://ntfy.sh/bridge-${randomBytes(12).toString('hex')}`, isNew: true };
}

export function parseTopic(typed: string): Topic {
  const url = typed.trim();
  const { error } = notifySection.safeParse({ url });
  if (!error) return { url, isNew: false };
  throw new BridgeError('invalid_argument', `The address ${error.issues[0]?.message}.`, 'Copy it again.');
}

/** Says whether the config changed. */
export function saveTopic(home: Home, { url }: Topic): boolean {
  return editConfig(home, [{ key: ['notify', 'url'], value: url }]);
}

/** Sends a notice in each way that is set up, and waits to see how it went. */
export async function tryNotices({ home, config }: Bridge): Promise<Check[]> {
  const { url, command, timeout_seconds: seconds } = config.notify;
  const launch = commandLaunch(home, command);
  if (!url && !launch) {
    const action = `Run \`${ownerCommand(home, 'notify', 'set')}\`, or set notify.command.`;
    throw new BridgeError('not_configured', 'Notices are not set up.', action);
  }
  const { line, push } = testNotice(config.ui.origin);
  const post = async (to: string): Promise<string> => {
    await postNotice(home, to, push, seconds);
    return 'The server accepted the notice. See whether your phone shows it';
  };
  return Promise.all([
    ...(url ? [check('notify.url', () => post(url))] : []),
    ...(launch ? [check('notify.command', () => runCommand(launch, line, seconds))] : []),
  ]);
}

async function runCommand({ file, args, env, cwd }: Launch, input: string, seconds: number): Promise<string> {
  const { exitCode, stderr } = await runProgram(file, args, { env, cwd, input, timeoutMs: seconds * 1000 });
  if (exitCode === 0) return `${file} ran, and ended with code 0`;
  const ending = exitCode === null ? 'was ended by a signal' : `ended with code ${exitCode}`;
  const said = oneLine(clip(stderr.toString().trim(), 300));
  throw new BridgeError('unavailable', `${file} ${ending}. ${said}`.trim(), 'Correct notify.command.');
}
