import { BridgeError } from '../../../core/base/errors.js';

export type Argv = [file: string, ...args: string[]];

const MAX_COMMAND_CHARS = 8000;

/** A quoted part, an escaped character, a plain run, a space, or anything else, which only a shell would act on. */
const PIECE = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\|&;<>`$]+)|([ \t]+)|./gs;

/** Splits a command line by a shell's rules for quoting. No shell will run it, so its operators are refused. */
export function splitCommand(command: string): Argv {
  checkCommand(command);
  const words: string[] = [];
  let inWord = false;
  for (const [, single, double, escaped, plain, space] of command.trim().matchAll(PIECE)) {
    const piece = single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain;
    if (piece === undefined && !space) {
      const message = 'The command has an open quote, a line break, or one of | & ; < > ` $, and no shell runs it.';
      throw new BridgeError('invalid_argument', message, 'Give one program and its arguments.');
    }
    if (piece !== undefined) words.push((inWord ? words.pop() : '') + piece);
    inWord = piece !== undefined;
  }
  const [file, ...args] = words;
  if (file) return [file, ...args];
  throw new BridgeError('invalid_argument', 'The command names no program.', 'Give one program and its arguments.');
}

export function checkCommand(command: string): void {
  if (command.length <= MAX_COMMAND_CHARS && !command.includes('\0')) return;
  const message = `The command holds a NUL, or more than ${MAX_COMMAND_CHARS} characters.`;
  throw new BridgeError('limit_exceeded', message, 'Put a long command in a script.');
}
