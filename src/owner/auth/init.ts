import type { Bridge } from '../../core/base/bridge/bridge.js';
import { secureOrigin } from '../../core/base/config/sections/http.js';
import { BridgeError } from '../../core/base/errors.js';
import { editConfig } from '../../core/os/edit-config.js';
import { revokeAllClients } from './clients.js';
import { newOwnerPassword, ownerPasswordStamp } from './password.js';
import { loadSigningKey } from './signing-key.js';

/** `password` is null when there already was one. */
export type AuthSetup = { issuer: string; url: string; password: string | null };

/** Switches on public OAuth clients. A second run keeps the password and the key. */
export function initAuth(bridge: Bridge, written: string): AuthSetup {
  // People often paste the address that they give to clients, which ends in /mcp.
  const { data: issuer, error } = secureOrigin().safeParse(written.replace(/\/mcp\/?$/, ''));
  if (error) {
    const message = `The issuer ${error.issues[0]?.message}.`;
    throw new BridgeError('invalid_argument', message, 'Pass one such as https://my-pc.example.ts.net.');
  }
  const before = bridge.config.auth.issuer;
  editConfig(bridge.home, [
    { key: ['auth', 'issuer'], value: issuer },
    { key: ['auth', 'public_clients'], value: true },
    ...localPort(issuer),
  ]);
  // Tokens are bound to the old issuer, so those clients would stay listed but no longer work.
  if (before && before !== issuer) revokeAllClients(bridge);
  loadSigningKey(bridge);
  return { issuer, url: `${issuer}/mcp`, password: ownerPasswordStamp(bridge) ? null : newOwnerPassword(bridge) };
}

/** Whoever knew the old password may have let a client in, so all are signed out. */
export function resetPassword(bridge: Bridge): { password: string; revoked: string[] } {
  return bridge.db.transaction(() => ({ revoked: revokeAllClients(bridge), password: newOwnerPassword(bridge) }));
}

/** A plain HTTP issuer is on loopback with no proxy in front, so we must listen on the issuer's own port. */
function localPort(issuer: string): { key: string[]; value: number }[] {
  const { protocol, port } = new URL(issuer);
  return protocol === 'http:' && port ? [{ key: ['http', 'port'], value: Number(port) }] : [];
}
