import * as z from 'zod';
import { integer, lazySection, list, oneOf, text } from './fields.js';
import { isSecureAddress } from './http.js';

const MAX_WORDS = 64;
const MAX_URL_CHARS = 2048;

const EVENTS = ['attention', 'all'] as const;

/** Its error never quotes the address, which is a secret. */
function topicUrl(): z.ZodString {
  const error = `must be an https:// address with a topic, such as https://ntfy.sh/TOPIC, or an http:// one on 127.0.0.1 or localhost, of at most ${MAX_URL_CHARS} characters`;
  return z.string({ error }).refine(isTopicUrl, { error });
}

function isTopicUrl(written: string): boolean {
  if (written.length > MAX_URL_CHARS || /\s/.test(written) || !URL.canParse(written)) return false;
  const url = new URL(written);
  return isSecureAddress(url) && url.pathname !== '/';
}

export const notifySection = lazySection(() => ({
  url: topicUrl().optional().describe('The ntfy topic to which notices are posted. It is a secret.'),
  url_events: oneOf(EVENTS)
    .default('attention')
    .describe('What is posted: `attention` is what needs you and what failed, and `all` adds every other ending.'),
  command: list(text(4096).regex(/^[^\0]*$/, { error: 'must not contain a NUL character' }))
    .max(MAX_WORDS, { error: `must have at most ${MAX_WORDS} items` })
    .default([])
    .describe(
      'A program and its arguments, run with JSON on stdin when a job ends or needs approval. No shell is used.',
    ),
  command_events: oneOf(EVENTS).default('all').describe('The same choice as `url_events`, for the command.'),
  timeout_seconds: integer(1, 300).default(10).describe('The command is killed, and a post given up, after this long.'),
}));
