import { createInterface } from 'node:readline';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { BridgeError } from '../core/base/errors.js';

const DRAIN_MS = 20;

/** Throws unless a person can answer. `instead` says what a script should do. */
export function requireTerminal(instead: string): void {
  if (!process.stdin.isTTY)
    throw new BridgeError('policy_denied', 'This needs an answer typed on a terminal.', instead);
}

/** One line from the terminal, or undefined after Ctrl-C, Ctrl-D or `signal`. */
export function askLine(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise((resolve) => {
    terminal.once('close', () => resolve(undefined));
    terminal.question(question, (answer) => {
      resolve(answer);
      terminal.close();
    });
  });
}

type Consent = { yes: boolean; json?: boolean };

/** Asks on the terminal unless `--yes` has answered already. With nobody to ask, the answer is no. */
export async function agrees(question: string, flags: Consent): Promise<boolean> {
  if (flags.yes || isUnattended(flags)) return flags.yes;
  return /^y(es)?$/i.test((await askLine(`${question} [y/N] `))?.trim() ?? '');
}

/** Like `agrees`, but throws when nobody can be asked, so that a script cannot mistake that for success. */
export async function confirm(question: string, flags: Consent): Promise<boolean> {
  if (flags.yes || !isUnattended(flags)) return agrees(question, flags);
  const action = 'Pass --yes to go ahead, or --dry-run to preview.';
  throw new BridgeError('usage', 'Nothing was changed, since there is no terminal to ask on.', action);
}

/** With `--json` the owner sees no preview, so there is nothing to ask them about. */
function isUnattended({ json }: Consent): boolean {
  return Boolean(json) || !process.stdin.isTTY;
}

/** Drops what was typed before now, so that it cannot answer a question which the owner has not seen. */
export async function discardTypedAhead(): Promise<void> {
  // Raw mode also lets us read, and so drop, a line on which Enter has not been pressed.
  process.stdin.setRawMode(true).resume();
  await sleep(DRAIN_MS);
  // On a busy machine the timer may fire before Node has read stdin.
  await nextTurn();
  process.stdin.pause().setRawMode(false);
}
