// Which redirect URIs may receive an OAuth authorization code.
import { LOOPBACK_NAMES } from '../../core/base/config/sections/http.js';

export const MAX_REDIRECTS = 8;
const MAX_REDIRECT_CHARS = 512;

export const REDIRECT_RULE =
  'A redirect must be HTTPS to another machine, HTTP to loopback, or use a scheme in auth.private_schemes; with no fragment or user part.';

export function isUsableRedirect(uri: unknown, privateSchemes: string[]): uri is string {
  if (typeof uri !== 'string' || uri.length > MAX_REDIRECT_CHARS || !URL.canParse(uri)) return false;
  // Parsers disagree about these characters, so the owner might be shown one host and sent to another.
  if (/[^\x21-\x7e]|[#\\]/.test(uri)) return false;
  const { protocol, hostname, username, password } = new URL(uri);
  if (username || password || !uri.toLowerCase().startsWith(`${protocol}//`)) return false;
  if (protocol === 'https:') return !LOOPBACK_NAMES.includes(hostname);
  if (protocol === 'http:') return LOOPBACK_NAMES.includes(hostname);
  return privateSchemes.includes(protocol.slice(0, -1)) && hostname.includes('.');
}

/** The match must be exact, except that a desktop app may use any port and any loopback name. */
export function matchesRedirect(uri: string, registered: string[], privateSchemes: string[]): boolean {
  return isUsableRedirect(uri, privateSchemes) && registered.map(comparable).includes(comparable(uri));
}

/** The host that the consent page shows as the receiver of access. */
export function redirectHost(uri: string): string {
  const { protocol, host } = new URL(uri);
  return protocol.startsWith('http') ? host : `${protocol}//${host}`;
}

function comparable(uri: string): string {
  const { protocol, pathname, search } = new URL(uri);
  return protocol === 'http:' ? `http://localhost${pathname}${search}` : uri;
}
