// `--no-auth` treats every caller as the owner. Reachable from outside, that would be a public shell, so it is refused
// at any sign of a proxy or a public address.
import type { MiddlewareHandler } from 'hono';
import type { Config, ToolsetName } from '../../core/base/config/schema.js';
import { BridgeError } from '../../core/base/errors.js';
import { type Address, isLoopback } from '../../core/os/http/address.js';
import { isForwarded, refuse } from '../../core/os/http/guards.js';
import type { SignedIn } from './gate.js';

export function checkNoAuth({ auth }: Config, { host }: Address): void {
  if (!isLoopback(host)) {
    throw new BridgeError('policy_denied', `--no-auth cannot listen on ${host}.`, 'Use 127.0.0.1, or set up sign-in.');
  }
  if (auth.issuer) {
    const message = `--no-auth is refused, since auth.issuer says that this server is published at ${auth.issuer}.`;
    throw new BridgeError('policy_denied', message, 'Leave the flag out, or use another --home.');
  }
}

export function admitLocal(toolsets: ToolsetName[]): MiddlewareHandler<SignedIn> {
  return async (c, next) => {
    if (isForwarded(c)) {
      return refuse(c, 403, 'forbidden', 'With --no-auth, nothing is served through a proxy. Run `bridge auth init`.');
    }
    c.set('visitor', { id: null, name: 'local HTTP client', toolsets });
    return next();
  };
}
