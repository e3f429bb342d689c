// A stand-in for an ntfy server, after `parsePublishParams` and `maybeDecodeHeader` in ntfy's source.
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from './loopback.js';

export const TOPIC = 'secret-topic-5f2c9a';

const decode = (header) => header.replace(/=\?UTF-8\?B\?([^?]*)\?=/g, (_, word) => Buffer.from(word, 'base64'));

/** `posts` collects what arrives. Replace `reply(request, response)` to refuse or to hang. */
export async function startNtfy() {
  const server = await listen(async (request, response) => {
    const { title, click, authorization } = request.headers;
    const message = await text(request);
    ntfy.posts.push({ path: request.url, title: decode(title), click, authorization, message });
    ntfy.reply(request, response);
  });
  onTestFinished(server.close);
  const ntfy = {
    ...server,
    url: `${server.url}/${TOPIC}`,
    posts: [],
    reply: (_request, response) => response.end('{}'),
  };
  return ntfy;
}
