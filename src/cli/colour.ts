import { styleText } from 'node:util';

/** Colours `text` if stdout supports colour. Escape `text` first: escaping the result would break the colour. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}
