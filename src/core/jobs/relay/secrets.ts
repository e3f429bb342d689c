// Providers quote a key that they reject, and an agent logs what it is told.
import type { Upstream } from './route.js';

/** The names of headers and query parameters that hold a credential. */
export const CREDENTIAL_NAME = /auth|(^|[-_]|api)key$|token$|secret|password|cookie|^sig(nature)?$/i;

export function secretsOf({ url, headers }: Upstream): string[] {
  const named = [...Object.entries(headers), ...url.searchParams].filter(([name]) => CREDENTIAL_NAME.test(name));
  return [...named.map(([, value]) => value.replace(/^(Bearer|Basic) /i, '')), url.password].filter(Boolean);
}

export function mask(text: string, secrets: string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '[REDACTED]'), text);
}

/** Holds back only an ending that may be the start of a secret, so a whole event passes at once. */
export async function* maskStream(chunks: AsyncIterable<Buffer>, secrets: string[]): AsyncGenerator<Buffer> {
  let held = '';
  for await (const chunk of chunks) {
    // Latin-1 maps each byte to itself, so a character that is split between chunks stays intact.
    const text = mask(held + chunk.toString('latin1'), secrets);
    const cut = Math.min(text.length, ...secrets.map((secret) => startOfPart(text, secret)));
    held = text.slice(cut);
    yield Buffer.from(text.slice(0, cut), 'latin1');
  }
  yield Buffer.from(held, 'latin1');
}

function startOfPart(text: string, secret: string): number {
  let start = Math.max(0, text.length - secret.length);
  while (!secret.startsWith(text.slice(start))) start++;
  return start;
}
