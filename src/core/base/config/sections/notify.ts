import { integer, lazySection, list, text } from './fields.js';

const MAX_WORDS = 64;

export const notifySection = lazySection(() => ({
  command: list(text(4096).regex(/^[^\0]*$/, { error: 'must not contain a NUL character' }))
    .max(MAX_WORDS, { error: `must have at most ${MAX_WORDS} items` })
    .default([])
    .describe(
      'A program and its arguments, run with JSON on stdin when a job ends or needs approval. No shell is used.',
    ),
  timeout_seconds: integer(1, 300).default(10).describe('The command is killed after this long.'),
}));
