import picomatch from 'picomatch';
import { BridgeError } from '../../base/errors.js';

/** Each wildcard multiplies the time that a match can take, and matching blocks the server's thread. */
const MAX_WILDCARDS = 4;

/** A glob without a slash is matched against the name, and plain text against any part of it. */
export function globMatcher(glob: string): (relative: string) => boolean {
  if ((glob.match(/\*+|\{/g) ?? []).length > MAX_WILDCARDS || /[()|+]|\.\./.test(glob) || glob.length > 200) {
    const message = `A glob may have 200 characters, ${MAX_WILDCARDS} stars or braces, and none of ( ) | + and ..`;
    throw new BridgeError('limit_exceeded', message, 'Use a simpler one, such as *.ts.');
  }
  const pattern = /[*?[{]/.test(glob) ? glob : `*${glob}*`;
  return picomatch(pattern, { dot: true, nocase: true, basename: !glob.includes('/') });
}
