import { isDeepStrictEqual } from 'node:util';
import { dig, isObject } from '../../core/base/text/json.js';

/** Safe to enable: Hermes and Codex do nothing until the owner sets them up, and the audit log grants nothing. */
const ON_BY_DEFAULT = ['hermes.enabled', 'codex.enabled', 'audit.enabled'];

/** The settings in the config's JSON Schema whose default would grant something that the owner never chose. */
export function findRiskyDefaults(schema: unknown, key = ''): string[] {
  const properties = dig(schema, 'properties');
  if (isObject(properties)) {
    return Object.entries(properties).flatMap(([name, inner]) =>
      findRiskyDefaults(inner, key ? `${key}.${name}` : name),
    );
  }
  const value = dig(schema, 'default');
  return value !== undefined && isRisky(key, value) ? [`${key} is ${JSON.stringify(value)}`] : [];
}

function isRisky(key: string, value: unknown): boolean {
  if (key === 'audit.enabled') return value !== true;
  if (key === 'toolsets') return !isDeepStrictEqual(value, ['core']);
  if (key.endsWith('.enabled')) return value === true && !ON_BY_DEFAULT.includes(key);
  if (/(^|[._])host$/.test(key)) return !['127.0.0.1', '::1', 'localhost'].includes(String(value));
  return /(workspaces|roots)$/.test(key) && !isDeepStrictEqual(value, []);
}
