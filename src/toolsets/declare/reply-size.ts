import { countChars } from '../../core/base/text/code-points.js';

/** A reply stays under 40,000 characters even after a warning of unknown arguments has been added to it. */
const MAX_REPLY_CHARS = 39_400;

/**
 * `build(most)` if its JSON stays under `limit` characters, else the result of the largest count whose JSON does.
 * A count of characters alone cannot tell, since JSON spells some of them with six.
 */
export function largestReply<Reply extends object>(
  most: number,
  build: (count: number) => Reply,
  limit: number = MAX_REPLY_CHARS,
): Reply {
  const fits = (reply: Reply): boolean => fitsReply(reply, limit);
  const whole = build(most);
  if (fits(whole)) return whole;
  // Never less than one, so that paging always moves on.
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
