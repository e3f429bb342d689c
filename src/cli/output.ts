// Results go to stdout; progress, questions and errors to stderr. All of it may quote an agent, so all is escaped.
import { type BridgeError, debugError } from '../core/base/errors.js';
import { escapeControls, oneLine } from '../core/base/text/terminal.js';

export function printText(text: string): void {
  process.stdout.write(`${escapeControls(text)}\n`);
}

export function printJson(value: unknown): void {
  printText(JSON.stringify(value, null, 2));
}

export function printNotice(text: string): void {
  process.stderr.write(`${escapeControls(text)}\n`);
}

export function printWarning(text: string): void {
  printNotice(`Warning: ${text}`);
}

/** Reports a failure and sets the exit code that belongs to it. */
export function printError(error: BridgeError, json: boolean): void {
  if (json) printJson({ ok: false, error: error.facts });
  printNotice(oneLine(`Bridge error: ${error.message} ${error.action}`));
  debugError(error);
  process.exitCode = error.exitCode;
}
