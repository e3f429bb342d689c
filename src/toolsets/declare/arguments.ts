// Argument schemas. They are as lenient as hermes-mcp-bridge, since models do send "5" for 5.
import * as z from 'zod';
import { isObject, parseJson } from '../../core/base/text/json.js';

export const MAX_WAIT_SECONDS = 60;

export function text(description: string): z.ZodString {
  return z.string({ error: 'must be a string' }).describe(description);
}

export function optionalText(description: string): z.ZodDefault<z.ZodNullable<z.ZodString>> {
  return z.string({ error: 'must be a string' }).nullable().default(null).describe(description);
}

const contentSchemas = new WeakSet<z.ZodType>();

/** An optional text for which "" is a value of its own, such as an empty file. Only null leaves it out. */
export function optionalContent(description: string): z.ZodType<string | null> {
  const schema = optionalText(description);
  contentSchemas.add(schema);
  return schema;
}

export function takesEmptyText(schema: z.ZodType): boolean {
  return contentSchemas.has(schema);
}

export function isBlank(value: unknown): boolean {
  return value === null || value === '';
}

export function integer(range: [min: number, max: number], fallback: number, description: string): z.ZodType<number> {
  const [min, max] = range;
  const error = `must be a whole number ${max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`}`;
  const whole = z.int({ error }).min(min, { error }).max(max, { error }).default(fallback);
  return z.preprocess(toNumber, whole).describe(description);
}

export function flag(fallback: boolean, description: string): z.ZodType<boolean> {
  return z.preprocess(toBoolean, z.boolean({ error: 'must be true or false' }).default(fallback)).describe(description);
}

export function optionalFlag(description: string): z.ZodType<boolean | null> {
  const value = z.boolean({ error: 'must be true or false' }).nullable().default(null);
  return z.preprocess(toBoolean, value).describe(description);
}

export function textList(): z.ZodArray<z.ZodString> {
  const error = 'must be a list of strings';
  return z.array(z.string({ error }), { error });
}

export function optionalTextMap(description: string): z.ZodType<Record<string, string> | null> {
  const error = 'must be an object of strings';
  const map = z.record(z.string(), z.string({ error }), { error }).nullable().default(null);
  return z.preprocess(toMap, map).describe(description);
}

export const waitSeconds = integer(
  [0, MAX_WAIT_SECONDS],
  0,
  'Wait up to this long (0 to 60) and return as soon as the task ends or needs approval. If it needed approval already, wait for the answer. Running out changes nothing.',
);

export const paging = {
  offset: integer([0, Number.MAX_SAFE_INTEGER], 0, 'First character to return: 0, or next_offset of the page before.'),
  max_chars: integer([1, 24_000], 12_000, 'Page size in characters, 1 to 24000.'),
};

export const contextId = optionalText('An open context from bridge_context_create.');

/** Drops members that are null or "", as is done for arguments. A map with no other members becomes null. */
function toMap(written: unknown): unknown {
  const value = typeof written === 'string' ? (parseJson(written) ?? written) : written;
  if (!isObject(value)) return value;
  const given = Object.entries(value).filter(([, member]) => !isBlank(member));
  return given.length > 0 ? Object.fromEntries(given) : null;
}

function toBoolean(value: unknown): unknown {
  return typeof value === 'string' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value;
}

function toNumber(value: unknown): unknown {
  const numeric = typeof value === 'boolean' || (typeof value === 'string' && /^\s*[+-]?\d+(\.0*)?\s*$/.test(value));
  return numeric ? Number(value) : value;
}
