import { posix } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { globMatcher } from '../../../core/workspace/search/glob.js';

/** Each combination is tried on every path, and matching blocks the server's thread. */
const MAX_CHOICES = 100;

/** Models often pass a folder's path as the glob, and mean all that lies in it. */
export function selectedBy(glob: string | null): (path: string) => boolean {
  if (glob === null) return () => true;
  if (glob.split('{').reduce((choices, part) => choices * part.split(',').length, 1) > MAX_CHOICES) {
    const message = `The braces of a glob may give ${MAX_CHOICES} combinations.`;
    throw new BridgeError('limit_exceeded', message, 'Use a simpler one, such as *.{js,ts}.');
  }
  const [matches, folder] = [globMatcher(glob), posix.join(glob, '/')];
  return (path) => folder === './' || path.startsWith(folder) || matches(path);
}
