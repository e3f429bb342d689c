import { stringify } from 'smol-toml';
import { dig, type JsonObject } from '../../../base/text/json.js';
import { NO_KEY } from '../../../jobs/relay/route.js';
import type { Turn } from '../../draft-agent.js';
import { FEATURES_OFF } from '../command.js';
import type { CodexPlan } from './plan.js';

/** The relay has no route for images. With unbounded retries, Codex would wait for a dead provider for good. */
const ALSO_OFF = ['image_generation', 'unbounded_connection_retries'];

/** Even with its sandbox off, Codex refuses `rm -f` when it may not ask. A rule covers lines of plain words. */
const RULES = 'prefix_rule(pattern = ["rm"], decision = "allow")\n';

export function codexFiles(plan: CodexPlan, { relay }: Turn): Record<string, string> {
  const { settings, model, effort } = plan;
  const off = [...FEATURES_OFF, ...ALSO_OFF].map((name) => [name, false]);
  const config = {
    ...settings,
    ...(model && { model }),
    ...(effort && { model_reasoning_effort: effort }),
    ...providerSettings(plan, relay),
    chatgpt_base_url: `${relay}/backend-api/`,
    cli_auth_credentials_store: 'file',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    features: { ...(settings.features as JsonObject), ...Object.fromEntries(off) },
  };
  return {
    '.codex/config.toml': stringify(config),
    '.codex/rules/draft.rules': RULES,
    ...(plan.login !== 'provider' && { '.codex/auth.json': JSON.stringify(standInLogin(plan)) }),
  };
}

function providerSettings({ provider, login, settings }: CodexPlan, relay: string): JsonObject {
  const base_url = login === 'subscription' ? `${relay}/backend-api/codex` : relay;
  if (provider === 'openai') return { model_provider: 'openai', model_providers: {}, openai_base_url: base_url };
  const traits = dig(settings, 'model_providers', 'relay') as JsonObject;
  const entry = { name: provider, ...traits, base_url, requires_openai_auth: login !== 'provider' };
  return { model_provider: 'relay', model_providers: { relay: entry } };
}

/**
 * Codex shapes its requests by the kind of login, so the job gets one of the owner's kind that opens nothing. It names
 * no account, since Codex would then look up the account's backend and go there, past the relay.
 */
function standInLogin({ login, tier }: CodexPlan): JsonObject {
  if (login === 'key') return { auth_mode: 'apikey', OPENAI_API_KEY: NO_KEY };
  const claims = { 'https://api.openai.com/auth': { chatgpt_plan_type: tier } };
  const parts = [{ alg: 'none' }, claims, NO_KEY].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  const tokens = { id_token: parts.join('.'), access_token: NO_KEY, refresh_token: '' };
  return { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() };
}
