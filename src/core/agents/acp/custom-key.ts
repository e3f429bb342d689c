// The key of an agent that the owner has defined.
import { join } from 'node:path';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { inheritedEnvironment } from '../../os/environment.js';
import type { CustomSource } from './plan.js';

/** In the home, which no job or client can read, and outside `state/`, which each upgrade copies. */
export function savedKeyFile(home: Home, name: string): string {
  return join(home.root, 'agent-keys', name);
}

/** Undefined for an agent that was defined without one. */
export function readCustomKey({ name, keyVariable, keyFile }: CustomSource): string | undefined {
  if (!keyVariable && !keyFile) return undefined;
  const key = (keyVariable ? inheritedEnvironment()[keyVariable] : readSettingsFile(keyFile as string))?.trim();
  if (key) return key;
  const [problem, action] = keyVariable
    ? [`${keyVariable} is not set`, 'Set it where the bridge is started, or save the key']
    : [`${keyFile} is missing or empty`, 'Save the key'];
  const save = `bridge agents add ${name} --save-key`;
  throw new BridgeError('not_configured', `${name} has no key: ${problem}.`, `${action} with \`${save}\`.`);
}
