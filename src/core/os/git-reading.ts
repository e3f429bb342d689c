import { BridgeError } from '../base/errors.js';
import { MIB } from '../base/text/sizes.js';
import { type GitSettings, gitLaunch } from './git.js';
import { runProgram } from './run.js';

/** Settings under which git reads the working files at `cwd` and starts none of the filters that its config names. */
export async function readingSettings(cwd: string): Promise<GitSettings> {
  const settings: GitSettings = { 'safe.bareRepository': 'explicit', 'core.quotePath': 'false' };
  const { file, args, env } = gitLaunch(['config', '-z', '--name-only', '--get-regexp', '^filter\\.'], settings);
  const { stdout } = await runProgram(file, args, { cwd, env, timeoutMs: 60_000, maxBytes: 32 * MIB });
  return { ...settings, ...filtersOff(stdout.toString().split('\0')) };
}

/**
 * Settings that switch off every filter among a repository's config keys. The owner's own filters go too: one may run a
 * script in the repository, or take orders from its config as LFS does.
 */
export function filtersOff(keys: string[]): GitSettings {
  const filters = keys.filter((key) => key.startsWith('filter.'));
  if (filters.some((key) => key.includes('\uFFFD'))) {
    const message = 'The repository has a filter whose name is not UTF-8, so it cannot be switched off.';
    throw new BridgeError('policy_denied', message, "The owner can remove it from the repository's config.");
  }
  return Object.fromEntries(filters.map((key) => [key, '']));
}
