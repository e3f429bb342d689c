import { countChars } from '../../core/base/text/code-points.js';

/** Replies must stay under 40,000 characters. This leaves room to add a warning about unknown arguments. */
const MAX_REPLY_CHARS = 39_400;

/**
 * Returns `build(count)` for the largest count, up to `most`, whose JSON stays under `limit` characters. It has to try
 * them, since JSON escapes can turn one character into six.
 */
export function largestReply<Reply extends object>(
  most: number,
  build: (count: number) => Reply,
  limit: number = MAX_REPLY_CHARS,
): Reply {
  const fits = (reply: Reply): boolean => fitsReply(reply, limit);
  const whole = build(most);
  if (fits(whole)) return whole;
  // The count is at least one, so that paging always makes progress.
  let [fitting, tooMany] = [1, most];
  while (tooMany - fitting > 1) {
    const middle = Math.floor((fitting + tooMany) / 2);
    if (fits(build(middle))) fitting = middle;
    else tooMany = middle;
  }
  return build(fitting);
}

export function fitsReply(reply: object, limit: number = MAX_REPLY_CHARS): boolean {
  return countChars(JSON.stringify(reply, null, 2)) < limit;
}
