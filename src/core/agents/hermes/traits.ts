import { dig, digString, isObject, type JsonObject } from '../../base/text/json.js';
import { type HermesClient, ignoreNotFound } from './client.js';

/** What this Hermes can do. Its versions differ in ways that decide whether work is lost or repeated. */
export type Traits = {
  version: string | undefined;
  features: JsonObject;
  from021: boolean;
  /** The alias under which it serves its default model. */
  defaultAlias: string;
  /** It recognises a second send of the same run, also after a restart. */
  replaysSafely: boolean;
  usesModelOverride: boolean;
};

export async function readTraits(client: HermesClient): Promise<Traits> {
  const [version, capabilities] = await Promise.all([readVersion(client), client.get('/v1/capabilities')]);
  const features = isObject(capabilities.features) ? capabilities.features : {};
  const from021 = isFrom021({ version, features });
  return {
    version,
    features,
    from021,
    defaultAlias: digString(capabilities, 'model') ?? 'hermes-agent',
    replaysSafely: ['supported', 'durable'].every((name) => dig(features, 'runs_idempotency', name) === true),
    usesModelOverride: Boolean(features.model_options || features.run_model_override) || from021,
  };
}

/**
 * 0.21 began to load a session's history by itself, and to name its approvals. No feature flag says so. Where Hermes
 * gives its version as `unknown` or `dev`, it counts as 0.21 if it recognises repeated runs, as 0.21 does.
 */
export function isFrom021({ version, features }: { version?: string | null; features?: JsonObject }): boolean {
  if (!version) return Boolean(features?.runs_idempotency);
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > 0 || minor >= 21;
}

async function readVersion(client: HermesClient): Promise<string | undefined> {
  const version = digString(await client.get('/health').catch(ignoreNotFound), 'version')?.match(/\d+\.\d+\.\d+/)?.[0];
  // A build that does not know its version may give this placeholder.
  return version === '0.0.0' ? undefined : version;
}
