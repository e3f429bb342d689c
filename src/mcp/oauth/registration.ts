// Public clients, which describe themselves in a registration request or in a document at their own address.
import { randomBytes } from 'node:crypto';
import type { ClientMetadata } from 'oidc-provider';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import { clip } from '../../core/base/text/code-points.js';
import { dig, digNumber, digString, isObject, parseJson } from '../../core/base/text/json.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { isUsableRedirect, MAX_REDIRECTS, REDIRECT_RULE } from '../../owner/auth/redirects.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';
import { findItem, saveItem } from '../../owner/auth/stored-items.js';
import { fetchPublic } from './public-fetch.js';
import { OAuthRefusal } from './refusal.js';

const MAX_NAME_CHARS = 80;
const MAX_DOCUMENT_URL_CHARS = 400;
const UNAPPROVED_SECONDS = 7 * 86_400;
const DOCUMENT_FRESH_SECONDS = 3600;

export function registerClient(runtime: Runtime, settings: OAuthSettings, request: unknown): ClientMetadata {
  return saveClient(runtime, settings, `hbc_${randomBytes(12).toString('hex')}`, request);
}

/** Documents are read only when a sign-in begins, so that an outage at the client's host signs nobody out. */
export async function loadClientDocument(runtime: Runtime, settings: OAuthSettings, id: string): Promise<void> {
  const fetched = digNumber(findItem(runtime, 'Client', id)?.payload, 'client_id_issued_at');
  if (fetched !== undefined && now() - fetched < DOCUMENT_FRESH_SECONDS) return;
  const document = parseJson(await fetchPublic(documentUrl(id)));
  if (dig(document, 'client_id') !== id) {
    throw new OAuthRefusal('invalid_client', "The client's document is not JSON that repeats its client_id.");
  }
  const methods = [
    dig(document, 'token_endpoint_auth_method') ?? 'none',
    dig(document, 'token_endpoint_auth_methods_supported'),
  ];
  if (!methods.flat().includes('none')) {
    throw new OAuthRefusal('invalid_client', "The client's document does not offer the authentication method none.");
  }
  saveClient(runtime, settings, id, document);
}

function documentUrl(id: string): URL {
  const url = id.length <= MAX_DOCUMENT_URL_CHARS && URL.canParse(id) ? new URL(id) : undefined;
  if (url && url.pathname !== '/' && id === `https://${url.hostname}${url.pathname}`) return url;
  throw new OAuthRefusal(
    'invalid_client',
    `A client_id URL needs a path, and may have at most ${MAX_DOCUMENT_URL_CHARS} characters and no port, query, fragment or user.`,
  );
}

/** Keeps only the name and usable redirects. Whatever else it asks for, the client is public and must use PKCE. */
function saveClient(runtime: Runtime, settings: OAuthSettings, id: string, described: unknown): ClientMetadata {
  if (!isObject(described) || described.client_secret !== undefined) {
    throw new OAuthRefusal('invalid_client_metadata', 'Send a JSON object with no client_secret.');
  }
  const listed: unknown[] = Array.isArray(described.redirect_uris) ? described.redirect_uris : [];
  const usable = new Set(listed.filter((uri) => isUsableRedirect(uri, settings.private_schemes)));
  if (usable.size === 0) throw new OAuthRefusal('invalid_redirect_uri', REDIRECT_RULE);
  const client: ClientMetadata = {
    client_id: id,
    client_id_issued_at: Math.floor(now()),
    client_name: clip(oneLine(digString(described, 'client_name')?.trim() || 'Unnamed client'), MAX_NAME_CHARS),
    redirect_uris: [...usable].slice(0, MAX_REDIRECTS),
    token_endpoint_auth_method: 'none',
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
  };
  saveItem(runtime, { kind: 'Client', id, payload: client, seconds: UNAPPROVED_SECONDS });
  return client;
}
