// Every git that the bridge runs is described here. A repository's config may come from a job or a stranger, and it can
// name programs for git to start and remotes to fetch from.
import { basicEnvironment, type Environment } from './environment.js';
import type { Launch } from './start.js';

export type GitSettings = Record<string, string>;

const NO_PROGRAMS = { 'core.fsmonitor': '', 'core.hooksPath': '/dev/null', 'log.showSignature': 'false' };
const NO_FETCH_OR_REFRESH = { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0' };

/**
 * A git that starts no hook or file monitor, fetches nothing and does not refresh the index. `settings` outrank every
 * config file. Filters and diff drivers have names of the repository's choosing, so a caller that reads the working
 * files of an untrusted repository must switch those off itself.
 */
export function gitLaunch(args: string[], settings: GitSettings = {}, base: Environment = basicEnvironment()): Launch {
  const env: Environment = { ...base, ...NO_FETCH_OR_REFRESH };
  const flags = Object.entries({ ...settings, ...NO_PROGRAMS }).flatMap(([key, value], index) => {
    if (!key.includes('=')) return ['-c', `${key}=${value}`];
    // `-c` would cut this key at its equals sign.
    env[`GIT_SETTING_${index}`] = value;
    return [`--config-env=${key}=GIT_SETTING_${index}`];
  });
  return { file: 'git', args: [...flags, ...args], env };
}
