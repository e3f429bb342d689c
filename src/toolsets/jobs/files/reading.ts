// What the four reading tools answer: plain lines, which cost a model far fewer tokens than a list of objects.

import { clip, sliceChars } from '../../../core/base/text/code-points.js';
import { showName } from '../../../core/base/text/git-patch.js';
import { largestReply } from '../../declare/reply-size.js';

/** `more` is set if something was left out, and says how to get it. */
export type Reading = { text: string; more?: string; next_line?: number; note?: string };

export const PAGE_CHARS = 24_000;

/** The first lines, as many as fit a page once they are escaped as JSON. */
export function fitLines(lines: string[]): string[] {
  let room = PAGE_CHARS;
  return lines.filter((line) => {
    room -= JSON.stringify(line).length;
    return room >= 0;
  });
}

/** The start of `text`, with `more` if that is not all of it. */
export function fitText(text: string, more: string): Reading {
  const page = largestReply(PAGE_CHARS, (chars) => ({ text: sliceChars(text, 0, chars) }), PAGE_CHARS);
  return page.text === text ? page : { ...page, more };
}

/** The first names, for a sentence in `more`. */
export function showSome(names: string[]): string {
  return clip(names.map(showName).join(', '), 1500);
}
