import { posix } from 'node:path';
import { globMatcher } from '../../../core/workspace/search/glob.js';

/** Models often pass a folder's path as the glob, and mean all that lies in it. */
export function selectedBy(glob: string | null): (path: string) => boolean {
  if (glob === null) return () => true;
  const [matches, folder] = [globMatcher(glob), posix.join(glob, '/')];
  return (path) => folder === './' || path.startsWith(folder) || matches(path);
}
