// Reads and edits a profile's `.env`. No value is ever shown to a client.
import { isDeepStrictEqual } from 'node:util';
import { withEnvValue } from '../../../core/agents/hermes/edit-settings.js';
import { envValues } from '../../../core/agents/hermes/sources.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { countChars } from '../../../core/base/text/code-points.js';
import { whileEditingNow } from '../../../core/os/flock.js';
import { isSecretSetting } from '../../../core/workspace/secret-names.js';
import { replaceFile } from '../backups.js';
import type { Change } from '../change.js';
import { requireOwner } from '../gate.js';
import type { Operator, ProfilePair } from '../operator.js';
import type { Profile } from '../profiles.js';
import { requireUnchanged } from '../text-edit.js';
import { envRisk } from './rules.js';

type VariableStatus = { key: string; set: boolean; secret_like: boolean };

const ENV_NAME = /^[A-Za-z_]\w{0,127}$/;
const MAX_VALUE_CHARS = 4096;

export function envStatus(profile: Profile, names: string[] | null): { keys: VariableStatus[] } {
  const values = readEnv(profile);
  // A line of a multi-line secret can parse as a variable name. It is nearly always mixed-case, so skip those.
  const listed = names ?? [...values.keys()].filter((name) => /^([A-Z\d_]+|[a-z\d_]+)$/.test(name));
  return { keys: listed.map((key) => ({ key, set: Boolean(values.get(key)), secret_like: isSecretSetting(key) })) };
}

export function planSetEnv(operator: Operator, profile: Profile, key: string, value: string): Change {
  const { already, save } = checkEdit(operator, profile, key, value);
  const facts = { key, already_set: already };
  return { plan: { would_set: true, ...facts, value_len: countChars(value) }, apply: () => ({ ...facts, ...save() }) };
}

export function planCopyEnv(operator: Operator, args: ProfilePair & { key: string }): Change {
  const { key } = args;
  const [source, target] = operator.pair(args);
  checkName(operator, key);
  const value = readEnv(source).get(key);
  if (value === undefined) {
    throw new BridgeError('not_found', `${key} is not set in ${source.name}.`, 'Pick a key from hermes_env_status.');
  }
  const { already, save } = checkEdit(operator, target, key, value);
  const facts = { key, already_set_in_target: already };
  return { plan: { would_copy: true, ...facts, value_len: countChars(value) }, apply: () => ({ ...facts, ...save() }) };
}

export function readEnv({ files }: Profile): Map<string, string> {
  return new Map(Object.entries(envValues(readSettingsFile(files.env) ?? '')));
}

function checkEdit(operator: Operator, { files }: Profile, key: string, value: string) {
  checkName(operator, key);
  checkValue(operator, value);
  const text = readSettingsFile(files.env);
  const edited = withEnvValue(text ?? '', key, value);
  const { [key]: old, ...others } = envValues(text ?? '');
  const { [key]: written, ...othersAfter } = envValues(edited);
  if (written === undefined || !isDeepStrictEqual(others, othersAfter)) {
    const message = 'The edit would disturb other lines of .env, which may have an open quote.';
    throw new BridgeError('config_invalid', message, 'The owner must correct the file.');
  }
  return {
    already: old !== undefined,
    save: () =>
      whileEditingNow(files.env, () => {
        requireUnchanged('.env', text, readSettingsFile(files.env));
        return {
          backup: replaceFile(operator.bridge.home, files.env, edited),
          note: 'A running gateway may need a restart to see it.',
        };
      }),
  };
}

function checkName(operator: Operator, key: string): void {
  if (!ENV_NAME.test(key)) {
    throw new BridgeError('invalid_argument', "key is not a variable's name.", 'Use letters, digits and _.');
  }
  if (isSecretSetting(key) || envRisk(key) === 'never') {
    const message = `${key} names a secret, or decides which programs run.`;
    throw new BridgeError('policy_denied', message, 'The owner must edit .env.');
  }
  if (envRisk(key) === 'owner') requireOwner(operator.settings, `Setting ${key}`);
}

function checkValue(operator: Operator, value: string): void {
  if (countChars(value) > MAX_VALUE_CHARS) {
    throw new BridgeError('limit_exceeded', `The value has over ${MAX_VALUE_CHARS} characters.`, 'Shorten it.');
  }
  // Hermes fills in ${NAME}, and splits a line in two where it finds a second NAME= in it.
  if (/\$\{|[A-Z][A-Z\d_]{2}=/.test(value) || operator.scrub(value) !== value) {
    const message = 'The value looks like a secret, refers to another variable or holds a second assignment.';
    throw new BridgeError('policy_denied', message, 'The owner must edit .env.');
  }
}
