// Hermes knows dozens of providers and several places for a key, so the owner's own Hermes is asked which it would use.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../../base/errors.js';
import { digString, isObject, type JsonObject, parseJson } from '../../../base/text/json.js';
import { lastWords, plainCause } from '../../../jobs/cause.js';
import { keyHeader, MODEL_CALLS, type Route, textEntries, urlBelow } from '../../../jobs/relay/route.js';
import { inheritedEnvironment } from '../../../os/environment.js';
import { runProgram } from '../../../os/run.js';
import type { HermesPlan } from './plan.js';
import { RESOLVE } from './scripts.js';

/** `facts` holds the key. */
export type Resolved = { facts: JsonObject; url: string; key: string; apiMode: string };

const API_MODES = ['chat_completions', 'codex_responses', 'anthropic_messages'];
/** For these Hermes poses as another program, which it does only at the provider's own address. */
const BORROWED_LOGINS = ['openai-codex', 'copilot', 'qwen-oauth'];
const CLAUDE_LOGIN = /^sk-ant-oat/;

const CREDENTIAL_FILES = ['config.yaml', '.env', 'auth.json'];

export async function resolveProvider(python: string, profile: string, model: string | null): Promise<Resolved> {
  const options = { env: { ...inheritedEnvironment(), HERMES_HOME: profile }, cwd: '/', timeoutMs: 60_000 };
  const { stdout, stderr } = await runProgram(python, ['-c', RESOLVE, model ?? ''], options);
  const facts = parseJson(stdout.toString());
  if (!isObject(facts) || facts.error !== undefined) {
    const said = plainCause(digString(facts, 'error') ?? '') || lastWords(stderr.toString());
    throw new BridgeError('not_configured', `Hermes did not name its provider: ${said}`, 'Run `hermes model`.');
  }
  const [provider = '', url = '', key, apiMode = ''] = ['provider', 'base_url', 'api_key', 'api_mode'].map((name) =>
    digString(facts, name),
  );
  const isPlain = /^https?:/.test(url) && API_MODES.includes(apiMode) && !BORROWED_LOGINS.includes(provider);
  if (isPlain && key && !CLAUDE_LOGIN.test(key)) return { facts, url, key, apiMode };
  const problem = key ? 'has a kind of login that cannot be relayed to a draft' : 'has no key';
  const action = 'Choose a provider with an API key in `hermes model`.';
  throw new BridgeError('not_configured', `Hermes's provider ${provider} ${problem}.`, action);
}

/** Asking takes about a second, so an answer stands until one of Hermes's files changes or the key is refused. */
export function hermesRoute({ program, profile, model }: HermesPlan): Route {
  let known: { stamp: string; answer: Promise<Resolved> } | undefined;
  return {
    calls: MODEL_CALLS,
    async upstream(path, refused) {
      const stamp = CREDENTIAL_FILES.map(
        (name) => statSync(join(profile, name), { throwIfNoEntry: false })?.ctimeMs,
      ).join();
      if (refused || known?.stamp !== stamp) known = { stamp, answer: resolveProvider(program, profile, model) };
      const { facts, url, key } = await known.answer.catch((fault: unknown) => {
        known = undefined;
        throw fault;
      });
      const extra = Object.fromEntries([facts.default_headers, facts.extra_headers].flatMap(textEntries));
      // Anthropic's library adds the version to each path itself.
      const base = path.startsWith('/v1/') ? url.replace(/\/v1\/?$/, '') : url;
      return { url: urlBelow(base, path), headers: { ...keyHeader(path, key), ...extra } };
    },
  };
}
