// The prompts used during set-up. Like all of our questions, they are written to stderr.
import { confirm, isCancel, password, select, text } from '@clack/prompts';
import { BridgeError } from '../core/base/errors.js';
import { escapeControls } from '../core/base/text/terminal.js';

export const ON_STDERR = { output: process.stderr };

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export function askYesNo(question: string, initialValue: boolean): Promise<boolean> {
  return answered(confirm({ message: escapeControls(question), initialValue, ...ON_STDERR }));
}

/** `check` rejects an answer by throwing a BridgeError, which is shown before the question is asked again. */
export function askText(message: string, check: (answer: string) => void): Promise<string> {
  const validate = (answer = ''): string | undefined => {
    try {
      check(answer.trim());
      return undefined;
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      return escapeControls(`${error.message} ${error.action}`);
    }
  };
  return answered(text({ message, validate, ...ON_STDERR })).then((answer) => answer.trim());
}

export function askChoice<Value extends string>(
  message: string,
  titles: [Value, string][],
  initialValue?: Value,
): Promise<Value> {
  const options = titles.map(([value, label]) => ({ value, label }));
  return answered(select<string>({ message, options, initialValue, ...ON_STDERR })) as Promise<Value>;
}

export function askSecret(message: string): Promise<string> {
  return answered(password({ message, ...ON_STDERR }));
}

async function answered<Answer>(question: Promise<Answer>): Promise<Exclude<Answer, symbol>> {
  const answer = await question;
  if (isCancel(answer)) throw new BridgeError('conflict', 'Cancelled.', 'Run it again when you are ready.');
  return answer as Exclude<Answer, symbol>;
}
