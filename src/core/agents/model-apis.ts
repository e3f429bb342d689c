// The APIs in which an agent may talk to its model.
import type { ModelApi } from '../base/config/sections/jobs.js';
import { type Headers, type Route, urlBelow } from '../jobs/relay/route.js';
import type { Environment } from '../os/environment.js';

/** It holds the key, and is never stored. A local server may need none. */
export type Provider = { url: string; key?: string; headers?: Headers };

type Api = {
  /** The variables that this API's libraries read. */
  variables: Record<'url' | 'key' | 'model', string>;
  defaultUrl: string;
  /** A key also opens files and billing, so only these calls pass. */
  calls: RegExp;
  keyHeader(key: string): Headers;
  /** For an API whose addresses are written without one. */
  version?: string;
};

export const APIS: Record<ModelApi, Api> = {
  openai: {
    variables: { url: 'OPENAI_BASE_URL', key: 'OPENAI_API_KEY', model: 'OPENAI_MODEL' },
    defaultUrl: 'https://api.openai.com/v1',
    calls: /^(GET (\/v1)?\/models|POST (\/v1)?\/(chat\/completions|responses(\/compact)?))$/,
    keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
  },
  anthropic: {
    variables: { url: 'ANTHROPIC_BASE_URL', key: 'ANTHROPIC_API_KEY', model: 'ANTHROPIC_MODEL' },
    defaultUrl: 'https://api.anthropic.com',
    calls: /^(GET (\/v1)?\/models|POST (\/v1)?\/messages(\/count_tokens)?)$/,
    keyHeader: (key) => ({ 'x-api-key': key }),
    version: '/v1',
  },
  gemini: {
    variables: { url: 'GOOGLE_GEMINI_BASE_URL', key: 'GEMINI_API_KEY', model: 'GEMINI_MODEL' },
    defaultUrl: 'https://generativelanguage.googleapis.com',
    calls:
      /^(GET (\/v1(beta)?)?\/models|POST (\/v1(beta)?)?\/models\/[\w.-]+:((streamG|g)enerateContent|countTokens))$/,
    keyHeader: (key) => ({ 'x-goog-api-key': key }),
    version: '/v1beta',
  },
};

/** Most agents find their provider by these alone. */
export function usualVariables(api: ModelApi): Environment {
  return Object.fromEntries(Object.entries(APIS[api].variables).map(([blank, name]) => [name, `{${blank}}`]));
}

/** Some libraries put the version in each path and others in the address, so it is accepted in either, or both. */
export function routeTo(api: ModelApi, provider: () => Promise<Provider>): Route {
  const { calls, keyHeader, version } = APIS[api];
  return {
    calls,
    async upstream(path) {
      const { url, key, headers } = await provider();
      const [, asked = version, call] = /^(\/v1(?:beta)?)?(.*)$/.exec(path) ?? [];
      const adds = version && !/\/v1(beta)?\/?$/.test(url);
      return { url: urlBelow(url, `${adds ? asked : ''}${call}`), headers: { ...(key && keyHeader(key)), ...headers } };
    },
  };
}
