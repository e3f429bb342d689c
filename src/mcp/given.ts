// Handles the blank and unknown arguments that models send, which a tool's schema alone would get wrong.
import type * as z from 'zod';
import { isObject } from '../core/base/text/json.js';
import type { Warning } from '../core/jobs/job.js';
import { isBlank, takesEmptyText } from '../toolsets/declare/arguments.js';

const MAX_NAMED = 5;
const PLAIN_NAME = /^[\w.-]{1,40}$/;

/** Drops optional arguments that are null or "". Models write those for arguments that they do not need. */
export function withoutBlanks({ shape }: z.ZodObject, args: unknown): unknown {
  if (!isObject(args)) return args ?? {};
  const isGiven = ([name, value]: [string, unknown]): boolean => {
    if (!isBlank(value) || !Object.hasOwn(shape, name)) return true;
    const isRequired = !shape[name].safeParse(undefined).success;
    return isRequired || (value === '' && takesEmptyText(shape[name]));
  };
  return Object.fromEntries(Object.entries(args).filter(isGiven));
}

/** An unknown argument does not fail the call, but the caller must not believe that it had an effect. */
export function unknownArgumentWarning({ shape }: z.ZodObject, args: unknown): Warning | undefined {
  if (!isObject(args)) return undefined;
  const unknown = Object.keys(args).filter((name) => !Object.hasOwn(shape, name) && !isBlank(args[name]));
  if (unknown.length === 0) return undefined;
  const named = unknown.filter((name) => PLAIN_NAME.test(name)).slice(0, MAX_NAMED);
  const unnamed = unknown.length - named.length;
  const list = [...named, ...(unnamed > 0 ? [`${unnamed} not shown`] : [])].join(', ');
  const known = Object.keys(shape).join(', ') || 'no arguments';
  return { code: 'unknown_argument', message: `Unknown arguments were ignored: ${list}. This tool takes ${known}.` };
}
