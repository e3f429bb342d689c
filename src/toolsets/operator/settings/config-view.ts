// What a client may see of config.yaml.
import { type Document, isPair, isScalar, visit } from 'yaml';
import { readHermesConfig } from '../../../core/agents/hermes/sources.js';
import { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { dig, isObject } from '../../../core/base/text/json.js';
import { isSecretSetting } from '../../../core/workspace/secret-names.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import { isSecretPath } from '../secrets.js';

type ConfigView = { key_path: string | null; value: unknown; found?: boolean; redacted?: boolean };

const REDACTED = '<redacted>';
const KEY_IN_URL = /(?<=[^/][/=])(?=[a-z_-]*\d)[\w-]{20,}/gi;
const LIMITS = { items: 20, depth: 6, textChars: 2000, replyChars: 35_000 };

export function getConfig(operator: Operator, { files }: Profile, key_path: string | null): ConfigView {
  const keyPath = key_path ? parseKeyPath(key_path) : [];
  const found = dig(readHermesConfig(files) ?? {}, ...keyPath);
  if (isSecret(keyPath, found)) return { key_path, value: REDACTED, redacted: true };
  const value = shown(operator, found ?? null, keyPath);
  if (JSON.stringify(value, null, 2).length <= LIMITS.replyChars)
    return { key_path, value, found: found !== undefined };
  const action = `Pass a key_path, such as one of: ${clip(Object.keys(value ?? {}).join(', '), 400)}`;
  throw new BridgeError('limit_exceeded', 'That part of config.yaml is too large for one reply.', action);
}

export function parseKeyPath(written: string): string[] {
  if (/^[^.\p{Cc}]{1,100}(\.[^.\p{Cc}]{1,100}){0,11}$/u.test(written)) return written.split('.');
  throw new BridgeError(
    'invalid_argument',
    'key_path is not 1 to 12 keys joined by dots.',
    'Write it like agent.max_turns.',
  );
}

/** Booleans are never secret, even under a name such as `redact_secrets`. */
export function isSecret(keyPath: string[], value: unknown): boolean {
  return typeof value !== 'boolean' && isSecretPath(keyPath);
}

export function shown(operator: Operator, value: unknown, keyPath: string[], depth = 0): unknown {
  if (isSecret(keyPath, value)) return REDACTED;
  if (typeof value === 'string') return clip(scrubSetting(operator, value), LIMITS.textChars);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (depth >= LIMITS.depth) return '…';
  if (Array.isArray(value)) {
    const show = (item: unknown, index: number): unknown =>
      isSecretOption(value[index - 1]) ? REDACTED : shown(operator, item, keyPath, depth + 1);
    return value.slice(0, LIMITS.items).map(show);
  }
  const entries = Object.entries(isObject(value) ? value : {});
  return Object.fromEntries(entries.map(([key, inner]) => [key, shown(operator, inner, [...keyPath, key], depth + 1)]));
}

/** The text with each line that may hold a secret blanked out by NULs, so that every offset stays the same. */
export function withoutSecretLines(operator: Operator, text: string, document: Document): string {
  const ranges: number[][] = [];
  visit(document, {
    Scalar(role, node, ancestors) {
      const keyPath = ancestors.flatMap((above) =>
        isPair(above) && isScalar(above.key) ? String(above.key.value) : [],
      );
      const isArgument = keyPath.at(-1) === 'args';
      if (role !== 'key' && (isArgument || isSecret(keyPath, node.value))) ranges.push(node.range ?? []);
    },
  });
  return text.replace(/[^\n]+/g, (line, start: number) => {
    const inSecret = ranges.some(([from = 0, to = 0]) => from < start + line.length && to > start);
    const [, commentedKey = ''] = /#\s*([\w-]+)\s*[:=]/.exec(line) ?? [];
    return inSecret || isSecretSetting(commentedKey) || scrubSetting(operator, line) !== line
      ? '\0'.repeat(line.length)
      : line;
  });
}

/** Hosted MCP servers and webhooks often carry their key as a long segment of the URL. */
function scrubSetting(operator: Operator, text: string): string {
  return operator.scrub(text).replace(/https?:\/\/\S+/g, (url) => url.replace(KEY_IN_URL, REDACTED));
}

/** Whether an argument is an option such as `--api-key`, which means that the next argument is a secret. */
function isSecretOption(item: unknown): boolean {
  return typeof item === 'string' && /^-[\w-]+$/.test(item) && isSecretSetting(item);
}
