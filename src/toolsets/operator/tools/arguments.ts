// Arguments that several operator tools share.
import * as z from 'zod';
import { flag, integer, optionalText, text } from '../../declare/arguments.js';

export function shortTexts(description: string): z.ZodArray<z.ZodString> {
  const error = 'must be a list of at most 100 short strings';
  return z
    .array(z.string({ error }).regex(/^[^\0]{1,200}$/, { error }), { error })
    .max(100, { error })
    .describe(description);
}

/** A value out of range is clamped instead of refused. */
export function timeout(fallback: number, max: number): z.ZodType<number> {
  const any = integer([Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER], fallback, '');
  return any
    .transform((seconds) => Math.min(Math.max(seconds, 1), max))
    .describe(`Seconds until it is ended, 1 to ${max}.`);
}

export const profile = text('A Hermes profile from hermes_operator_policy.').default('default');

export const profilePair = {
  source_profile: text('The profile to take it from.'),
  target_profile: text('The profile to put it in.'),
};

export const path = text('An absolute path, or one relative to the first allowed folder.');

export const workdir = optionalText('The folder to run in. Default: the first allowed folder.');

export const replacement = {
  old_string: text('The exact text to replace. It must occur once.'),
  new_string: text('The text to put in its place.'),
};

export const patch = { ...replacement, replace_all: flag(false, 'Replace every occurrence, however many there are.') };
