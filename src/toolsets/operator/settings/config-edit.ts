// Every edit is judged by what it does to the parsed settings, so that no spelling gets past the rules.
import { isDeepStrictEqual } from 'node:util';
import { parseHermesYaml, withYamlValue } from '../../../core/agents/hermes/edit-settings.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { dig, isObject } from '../../../core/base/text/json.js';
import { whileEditingNow } from '../../../core/os/flock.js';
import { replaceFile } from '../backups.js';
import type { Change } from '../change.js';
import { requireOwner } from '../gate.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import { checkMatches, diffOf, missingFile, type Patch, requireUnchanged, withLineEndsOf } from '../text-edit.js';
import { isSecret, parseKeyPath, shown, withoutSecretLines } from './config-view.js';
import { isHarmlessKey } from './rules.js';

type Difference = { keyPath: string[]; before: unknown; after: unknown };

const FILE = 'config.yaml';
const MAX_VALUE_CHARS = 20_000;
const MAX_DEPTH = 32;

export function planSetConfig(operator: Operator, profile: Profile, key_path: string, written: unknown): Change {
  const keyPath = parseKeyPath(key_path);
  checkSize(JSON.stringify(written));
  const value = typeof written === 'string' && written !== '' ? parseValue(written, 'value') : written;
  // Check before reading the file, so that a right guess at a secret is refused just like a wrong one.
  for (const guess of differences(undefined, value, keyPath)) refuseSecret(operator, guess);
  const text = readSettingsFile(profile.files.config);
  const edited = withYamlValue(text ?? '', keyPath, value);
  const { save } = checkEdit(operator, profile, text, edited);
  const show = (yaml: string): unknown => shown(operator, dig(parseValue(yaml, FILE), ...keyPath) ?? null, keyPath);
  const facts = { key_path, before: show(text ?? ''), after: show(edited) };
  return { plan: { would_set: true, ...facts }, apply: () => ({ ...facts, backup: save() }) };
}

export function planPatchConfig(operator: Operator, profile: Profile, patch: Patch): Change {
  checkSize(patch.new_string);
  const text = readSettingsFile(profile.files.config) ?? missingFile(FILE);
  const { old_string, new_string } = withLineEndsOf(text, patch);
  const both = `${old_string}\n${new_string}`;
  if (both.includes('\0') || operator.scrub(both) !== both) throw secretRefusal('The patch');
  if (new_string.includes('\t')) {
    throw new BridgeError('invalid_argument', "new_string holds a tab, which Hermes's parser rejects.", 'Use spaces.');
  }
  // Match only outside lines with secrets, or a client could guess one letter by letter through old_string.
  const visible = withoutSecretLines(operator, text, parseHermesYaml(text, FILE));
  checkMatches(visible.split(old_string).length - 1, patch);
  const start = visible.indexOf(old_string);
  const patched = (whole: string): string =>
    whole.slice(0, start) + new_string + whole.slice(start + old_string.length);
  const { changed_keys, save } = checkEdit(operator, profile, text, patched(text));
  const label = (blanked: string): string => blanked.replace(/\0+/g, '<redacted>');
  const facts = { match_count: 1, changed_keys, diff: diffOf(FILE, label(visible), label(patched(visible)), 0) };
  return { plan: { would_patch: true, ...facts }, apply: () => ({ ...facts, backup: save() }) };
}

function checkEdit(operator: Operator, { files }: Profile, text: string | undefined, edited: string) {
  const changes = differences(parseSettings(text ?? '', FILE), parseSettings(edited, `The edited ${FILE}`), []);
  for (const change of changes) refuseSecret(operator, change);
  for (const { keyPath, after } of changes) {
    // Hermes fills ${NAME} from its environment, which could put a secret into a prompt.
    const expands = JSON.stringify(after ?? null).includes('${');
    if (expands || !isHarmlessKey(keyPath)) requireOwner(operator.settings, `This change to ${keyPath.join('.')}`);
  }
  return {
    changed_keys: changes.map(({ keyPath }) => keyPath.join('.')),
    save: (): string | null =>
      whileEditingNow(files.config, () => {
        requireUnchanged(FILE, text, readSettingsFile(files.config));
        return replaceFile(operator.bridge.home, files.config, edited);
      }),
  };
}

/** The values that differ. Sections and lists of sections are compared key by key. */
function differences(before: unknown, after: unknown, keyPath: string[]): Difference[] {
  if (keyPath.length > MAX_DEPTH) {
    throw new BridgeError('limit_exceeded', `The settings nest deeper than ${MAX_DEPTH} levels.`, 'Flatten them.');
  }
  if (isDeepStrictEqual(before, after)) return [];
  const [old, now] = [childrenOf(before), childrenOf(after)];
  const keys = new Set([...old.keys(), ...now.keys()]);
  const inner = [...keys].flatMap((key) => differences(old.get(key), now.get(key), [...keyPath, key]));
  const single = (value: unknown, children: Map<string, unknown>): unknown => (children.size > 0 ? undefined : value);
  const own = { keyPath, before: single(before, old), after: single(after, now) };
  const isEmpty = (value: unknown): boolean => value == null || isObject(value);
  return inner.length > 0 && isEmpty(own.before) && isEmpty(own.after) ? inner : [own, ...inner];
}

function childrenOf(value: unknown): Map<string, unknown> {
  const nests = Array.isArray(value) ? value.some((item) => item && typeof item === 'object') : isObject(value);
  return new Map(nests ? Object.entries(value as object) : []);
}

function refuseSecret(operator: Operator, { keyPath, before, after }: Difference): void {
  const written = JSON.stringify(after ?? null);
  const secret = [before, after].some((value) => value !== undefined && isSecret(keyPath, value));
  if (secret || operator.scrub(written) !== written) throw secretRefusal(keyPath.join('.'));
}

function secretRefusal(subject: string): BridgeError {
  return new BridgeError(
    'policy_denied',
    `${subject} holds a secret, or looks as if it did.`,
    'The owner must edit it.',
  );
}

function parseSettings(yaml: string, name: string): unknown {
  const settings = parseValue(yaml, name) ?? {};
  if (isObject(settings)) return settings;
  throw new BridgeError('config_invalid', `${name} does not consist of keys and values.`, 'Correct it.');
}

function parseValue(yaml: string, name: string): unknown {
  const document = parseHermesYaml(yaml, name);
  try {
    // Going through JSON rejects a circular alias, and turns dates and sets into plain values.
    return JSON.parse(JSON.stringify(document.toJS() ?? null));
  } catch (cause) {
    throw new BridgeError('config_invalid', `${name} has an alias that cannot be resolved.`, 'Correct it.', { cause });
  }
}

function checkSize(text: string): void {
  if (text.length <= MAX_VALUE_CHARS) return;
  throw new BridgeError(
    'limit_exceeded',
    `The new text has over ${MAX_VALUE_CHARS} characters.`,
    'Change less at once.',
  );
}
