// The path policy keeps secret files closed. This catches their values elsewhere, such as in a log or a conversation.
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { envValues } from '../../core/agents/hermes/sources.js';
import { attempt } from '../../core/base/attempt.js';
import type { Config } from '../../core/base/config/schema.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { escapeRegExp } from '../../core/base/text/escape-regexp.js';
import { parseJson } from '../../core/base/text/json.js';
import { isSecretSetting } from '../../core/workspace/secret-names.js';
import type { Profile } from './profiles.js';

const MASK = '[REDACTED]';

/** Whatever is listed under one of these keys is handed to a server or a program, and is mostly a credential. */
const HANDED_ON = /(^|_)(env|headers)$/i;

/** Masking a short value or a plain word would garble ordinary text. */
const TOO_COMMON = /^(.{0,7}|[a-z_]{8,15})$/s;

const MAX_DEPTH = 32;

export function secretMask({ auth }: Config, profiles: Profile[]): (text: string) => string {
  const own = { token: auth.token, secret: auth.preset_client.secret };
  const secrets = [own, ...profiles.flatMap(readSecretFiles)]
    .flatMap((settings) => secretsIn(settings, []))
    .filter((secret) => !TOO_COMMON.test(secret));
  if (secrets.length === 0) return (text) => text;
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g');
  return (text) => text.replace(pattern, MASK);
}

export function isSecretPath(keyPath: string[]): boolean {
  return keyPath.some(isSecretSetting) || keyPath.slice(0, -1).some((key) => HANDED_ON.test(key));
}

/** Reads what it can and never throws, since a broken file must not stop the tools that diagnose it. */
function readSecretFiles({ folder, files }: Profile): unknown[] {
  const read = (path: string, parse: (text: string) => unknown): unknown =>
    attempt(() => parse(readSettingsFile(path) ?? ''));
  return [
    read(files.env, envValues),
    read(files.config, (text) => parseDocument(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' }).toJS()),
    read(join(folder, 'auth.json'), parseJson),
  ];
}

function secretsIn(value: unknown, keyPath: string[]): string[] {
  if (typeof value === 'string') {
    const name = keyPath.findLast((key) => !/^\d+$/.test(key)) ?? '';
    const looksRandom = /^(?=.*\d)[\w.+=-]{20,}$/.test(value);
    return isSecretSetting(name) || (looksRandom && isSecretPath(keyPath)) ? [value] : [];
  }
  if (typeof value !== 'object' || value === null || keyPath.length > MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([key, inner]) => secretsIn(inner, [...keyPath, key]));
}
