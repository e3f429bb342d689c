// Posts a notice to the ntfy topic in `notify.url`. Whoever knows that address can read and forge notices, so no
// message here quotes any part of it, or the server's reply, which might repeat it.
import { join } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { attempt, failureOf } from '../base/attempt.js';
import { now } from '../base/clock.js';
import { readSettingsFile } from '../base/config/settings-file.js';
import { writeSettingsFile } from '../base/config/write-file.js';
import { BridgeError, systemCode } from '../base/errors.js';
import type { Home } from '../base/home.js';
import type { Push } from './notice.js';

/** `problem` is null if the server accepted the notice. */
export type LastPost = { at: number; problem: string | null };

const CHECK_ADDRESS = 'Check notify.url: it is the address of the server, a slash and the topic.';
const ADD_LOGIN = 'Put a login in notify.url, as https://USER:PASSWORD@HOST/TOPIC or https://:TOKEN@HOST/TOPIC.';

const ADVICE: Record<number, string> = {
  401: ADD_LOGIN,
  403: ADD_LOGIN,
  429: 'The server limits its rate. Try later.',
};

/** Posts once, since a second try could show the notice twice. The result is kept for doctor. */
export async function postNotice(home: Home, url: string, push: Push, seconds: number): Promise<void> {
  const failure = await failureOf(() => post(new URL(url), push, seconds));
  const last: LastPost = { at: now(), problem: failure?.message ?? null };
  writeSettingsFile(lastPostFile(home), JSON.stringify(last));
  if (failure) throw failure;
}

export function readLastPost(home: Home): LastPost | undefined {
  return attempt(() => JSON.parse(readSettingsFile(lastPostFile(home)) ?? ''));
}

function lastPostFile(home: Home): string {
  return join(home.state, 'last-post.json');
}

async function post(url: URL, { title, message, link }: Push, seconds: number): Promise<void> {
  const login = (url.username || url.password) && decode(`${url.username}:${url.password}`);
  const headers = {
    // ntfy decodes RFC 2047 once. So a title in any script arrives as it is, even one that looks encoded itself.
    title: `=?UTF-8?B?${base64(title)}?=`,
    ...(link && { click: link }),
    ...(login && { authorization: `Basic ${base64(login)}` }),
  };
  const signal = AbortSignal.timeout(seconds * 1000);
  const request = { method: 'POST', headers, body: message, redirect: 'manual', signal } as const;
  const reply = await fetch(url.origin + url.pathname + url.search, request).catch((error: Error) => {
    const problem = signal.aborted
      ? `did not answer within ${seconds} s`
      : `could not be reached (${systemCode(error.cause) ?? 'no connection'})`;
    throw new BridgeError('unavailable', `The server of notify.url ${problem}.`, 'Check the network and the address.');
  });
  await reply.body?.cancel();
  if (reply.ok) return;
  const refusal = `The server of notify.url answered with HTTP ${reply.status}.`;
  throw new BridgeError(
    'unavailable',
    refusal,
    ADVICE[reply.status] ?? (reply.status < 500 ? CHECK_ADDRESS : 'Try later.'),
  );
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
