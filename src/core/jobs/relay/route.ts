import { BridgeError } from '../../base/errors.js';

export type Headers = Record<string, string>;

/** Where one request goes, and the headers that carry the owner's credential. It is never stored. */
export type Upstream = { url: URL; headers: Headers };

/** The way from a relay to one provider. */
export type Route = {
  /** Matches what may pass, written as `POST /responses`. */
  calls: RegExp;
  /** Asked for each request, so that a changed key counts at once. Asked once more, with `refused`, after a 401. */
  upstream(path: string, refused?: Upstream): Promise<Upstream>;
};

/** What an agent is given in place of a key, since most refuse to start without one. */
export const NO_KEY = 'added-by-the-relay';

/** The calls to a model in the APIs of OpenAI, Anthropic and Google. A key also opens files and billing. */
export const MODEL_CALLS =
  /^(GET (\/v1)?\/models|POST (\/v1)?\/(chat\/completions|responses(\/compact)?|messages(\/count_tokens)?|models\/[\w.-]+:(streamG|g)enerateContent))$/;

/** Each API has its own header for a key, and the path tells which API is spoken. */
export function keyHeader(path: string, key: string | undefined): Headers {
  if (!key) return {};
  if (path.includes('/messages')) return { 'x-api-key': key };
  return path.endsWith('enerateContent') ? { 'x-goog-api-key': key } : { authorization: `Bearer ${key}` };
}

/** `path` below a provider's address. The error does not quote the address, which may hold a password. */
export function urlBelow(base: string, path = ''): URL {
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
    const message = "The provider's address is not an http or https URL.";
    throw new BridgeError('config_invalid', message, "Correct it in the agent's own settings.");
  }
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  return url;
}

/** The text entries of a table in an agent's settings. */
export function textEntries(table: unknown): [string, string][] {
  return Object.entries(table ?? {}).filter(([, value]) => typeof value === 'string');
}
