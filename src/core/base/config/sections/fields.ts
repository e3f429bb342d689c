// Building blocks for settings. Each one's error says what is allowed.
import * as z from 'zod';

// Compiling a schema pays off only after thousands of parses, and would slow every start.
z.config({ jitless: true });

export function integer(min: number, max: number): z.ZodInt {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.int({ error }).min(min, { error }).max(max, { error });
}

export function flag(): z.ZodBoolean {
  return z.boolean({ error: 'must be true or false' });
}

export function text(max: number): z.ZodString {
  const error = `must be a string of 1 to ${max} characters`;
  return z
    .string({ error })
    .min(1, { error })
    .refine((value) => [...value].length <= max, { error });
}

export function matching(pattern: RegExp, allowed: string): z.ZodString {
  const error = `must be ${allowed}`;
  return z.string({ error }).regex(pattern, { error });
}

export function oneOf<const Values extends readonly string[]>(
  values: Values,
): z.ZodEnum<z.core.util.ToEnum<Values[number]>> {
  return z.enum(values, { error: `must be one of ${values.join(', ')}` });
}

export function list<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, { error: 'must be a list' });
}

export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.object(shape, { error: 'must be an object' });
}

/** Built on first use. Building every feature's settings would take a fifth of the start-up time. */
export function lazySection<Shape extends z.ZodRawShape>(shape: () => Shape): z.ZodLazy<z.ZodObject<Shape>> {
  return z.lazy(() => section(shape()));
}

export function path(): z.ZodString {
  return text(4096).refine((value) => !/\p{Cc}/u.test(value), { error: 'must not contain control characters' });
}

export function absolutePath(): z.ZodString {
  return path().regex(/^(\/|~\/|~$)/, { error: 'must be an absolute path, or start with ~/' });
}
