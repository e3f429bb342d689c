import { BridgeError } from '../../core/base/errors.js';
import { inheritedEnvironment } from '../../core/os/environment.js';
import { findProgram } from '../../core/os/find.js';
import type { Launch } from '../../core/os/start.js';
import type { Operator } from './operator.js';
import type { Profile } from './profiles.js';

/** `-p` is given for the default profile too, since Hermes would otherwise pick the one that was last made active. */
export function hermesCommand({ bridge, settings, root }: Operator, profile: Profile, ...words: string[]): Launch {
  const file = findProgram(bridge.home, settings.hermes_binary);
  if (!file) {
    const action = "The owner can set operator.hermes_binary in the bridge's config to its path.";
    throw new BridgeError('unavailable', 'The hermes program was not found.', action);
  }
  const env = { ...inheritedEnvironment(), HERMES_HOME: root, NO_COLOR: '1' };
  return { file, args: ['-p', profile.name, ...words], env, cwd: profile.folder };
}
