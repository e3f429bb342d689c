import { failureOf } from '../../base/attempt.js';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { sliceChars } from '../../base/text/code-points.js';
import { dig, digString, isObject, type JsonObject } from '../../base/text/json.js';
import { type HermesClient, HermesError } from './client.js';
import { connectHermes, hermesAddress } from './connect.js';
import { MODEL_OPTIONS } from './request.js';
import { readHermesConfig } from './sources.js';
import { readTraits } from './traits.js';

const REQUIRED_FEATURES = ['run_submission', 'run_status', 'run_stop'];
const MAX_MODELS = 200;

export type HermesHealth = {
  ok: true;
  authentication: 'verified';
  api_url: string;
  version: string | null;
  features: Record<string, unknown>;
  approval_handling: string;
  execution_scope: string;
};

export type ModelInfo = Record<'configured' | 'bridge' | 'hermes_advertised', JsonObject> & { note: string };

export type ModelList = { models: JsonObject[]; truncated: boolean };

export async function hermesHealth(bridge: Bridge): Promise<HermesHealth> {
  const client = await connectHermes(hermesAddress(bridge));
  await proveKeyIsRequired(client);
  const [{ version, features }] = await Promise.all([readTraits(client), client.get('/v1/models')]);
  const missing = REQUIRED_FEATURES.filter((name) => !features[name]);
  if (missing.length > 0) {
    throw new BridgeError(
      'agent_error',
      `This Hermes lacks ${missing.join(', ')}.`,
      'Upgrade Hermes to 0.19.0 or later.',
    );
  }
  return {
    ok: true,
    authentication: 'verified',
    api_url: client.connection.url,
    version: version ?? null,
    features: {
      ...Object.fromEntries(REQUIRED_FEATURES.map((name) => [name, true])),
      run_approval_response: Boolean(features.run_approval_response || features.run_approval),
      runs_idempotency: features.runs_idempotency ?? false,
    },
    approval_handling:
      'A command that Hermes flags waits for the owner, who answers with `bridge approve` or `bridge deny`.',
    execution_scope: "Hermes runs with its own tools and the owner's rights. The bridge does not sandbox it.",
  };
}

export async function hermesModelInfo(bridge: Bridge): Promise<ModelInfo> {
  const { usesModelOverride } = await readTraits(await connectHermes(hermesAddress(bridge)));
  return {
    configured: configuredModel(bridge),
    bridge: { per_run_model_override: true, followup_model_override: false, allowed_model_options: MODEL_OPTIONS },
    hermes_advertised: { run_model_override: usesModelOverride },
    note: usesModelOverride
      ? 'A model can be chosen for a new conversation, but not for a follow-up.'
      : 'This Hermes version ignores provider, model_options and any model that hermes_models does not list.',
  };
}

export async function hermesModels(bridge: Bridge): Promise<ModelList> {
  const reply = await (await connectHermes(hermesAddress(bridge))).get('/v1/models');
  const catalog = reply.data ?? reply.models;
  if (!Array.isArray(catalog)) throw new HermesError('malformed', 'GET /v1/models');
  const models = catalog.slice(0, MAX_MODELS).flatMap((entry) => {
    const id = cut(entry, 'id', 256);
    return id
      ? [{ id, provider: cut(entry, 'provider'), owned_by: cut(entry, 'owned_by'), object: cut(entry, 'object') }]
      : [];
  });
  return { models, truncated: models.length < catalog.length };
}

async function proveKeyIsRequired(client: HermesClient): Promise<void> {
  const failure = await failureOf(() => client.get('/v1/models', { withoutKey: true }));
  if (failure instanceof HermesError && failure.fault === 401) return;
  if (failure) throw failure;
  const message = `${client.connection.url} answers without a key, so it is not a Hermes that can be trusted.`;
  throw new BridgeError('agent_error', message, 'Check api_url, and that Hermes has an API_SERVER_KEY.');
}

function configuredModel(bridge: Bridge): JsonObject {
  try {
    const config = readHermesConfig(hermesAddress(bridge).files);
    if (config === undefined) return { available: false, error: 'Hermes has no config.yaml.' };
    const written = dig(config, 'model');
    const model = isObject(written) ? written : { default: written };
    const names = { default: cut(model, 'default', 256), provider: cut(model, 'provider', 256) };
    return { available: true, ...names, base_url_configured: Boolean(model.base_url) };
  } catch (error) {
    if (error instanceof BridgeError) return { available: false, error: error.message };
    throw error;
  }
}

function cut(entry: unknown, key: string, maxChars = 128): string | undefined {
  const value = digString(entry, key);
  return value && sliceChars(value, 0, maxChars);
}
