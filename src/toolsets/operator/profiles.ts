import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../core/base/attempt.js';
import type { HermesFiles } from '../../core/base/config/hermes-files.js';
import { BridgeError } from '../../core/base/errors.js';

export type Profile = { name: string; folder: string; files: HermesFiles };

/** An invalid or missing profile. It has its own class because hermes-gpt's clients expect distinct codes. */
export class ProfileError extends BridgeError {}

const PROFILE_NAME = /^(?!(hermes|test|tmp|root|sudo)$)[a-z0-9][a-z0-9_-]{0,63}$/;

/** The folder of the default profile, which holds all others. */
export function hermesRoot(files: HermesFiles): string {
  return dirname(files.env).replace(/\/(profiles\/[^/]+|hermes-agent)$/, '');
}

/** Every profile that exists. `configured` are the files that the bridge's config names. */
export function listProfiles(configured: HermesFiles): Profile[] {
  const root = hermesRoot(configured);
  const named = isFolder(join(root, 'profiles')) ? readdirSync(join(root, 'profiles')).sort() : [];
  return ['default', ...named.filter((name) => name !== 'default' && PROFILE_NAME.test(name))]
    .map((name) => {
      const folder = name === 'default' ? root : join(root, 'profiles', name);
      const usual = { env: join(folder, '.env'), config: join(folder, 'config.yaml') };
      return { name, folder, files: folder === dirname(configured.env) ? configured : usual };
    })
    .filter(({ folder }) => isFolder(folder));
}

export function parseProfileName(written: string): string {
  const name = written.trim().toLowerCase();
  if (PROFILE_NAME.test(name)) return name;
  const action = 'Use up to 64 letters, digits, _ or -. hermes_operator_policy lists the allowed profiles.';
  throw new ProfileError('invalid_argument', 'That cannot be the name of a profile.', action);
}

export function isFolder(path: string): boolean {
  return attempt(() => statSync(path))?.isDirectory() ?? false;
}
