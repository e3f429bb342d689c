import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { addressOf, exposure } from '../../core/os/http/address.js';
import { listClients } from './clients.js';
import { describeSignIn, readSignIn, requireSignIn } from './settings.js';

const EXPIRY_WARNING_MS = 14 * 86_400_000;

/** Returns no checks if the owner has not set up remote clients. */
export async function authChecks(bridge: Bridge): Promise<Check[]> {
  const { auth, http } = bridge.config;
  const token = process.env.BRIDGE_HTTP_TOKEN || auth.token || auth.token_file;
  if (!token && !auth.issuer && !auth.public_clients && !auth.preset_client.enabled) return [];
  return Promise.all([
    check('Remote sign-in', () => checkSignIn(bridge)),
    check('HTTP address', () => checkAddress(bridge)),
    ...(http.tls_cert ? [check('TLS certificate', () => checkCertificate(bridge))] : []),
  ]);
}

function checkSignIn(bridge: Bridge): Finding {
  const signIn = requireSignIn(readSignIn(bridge, bridge.config.toolsets));
  const ways = describeSignIn(signIn).join(', ');
  return signIn.oauth ? `${ways} at ${signIn.oauth.resource}; ${listClients(bridge).length} signed in` : ways;
}

function checkAddress(bridge: Bridge): Finding {
  const address = addressOf(bridge);
  const warning = exposure(address);
  if (!warning) return `${address.host}, port ${address.port}`;
  return { status: 'WARN', detail: warning, fix: 'bridge config set http.host 127.0.0.1' };
}

async function checkCertificate(bridge: Bridge): Promise<Finding> {
  const { tls } = addressOf(bridge);
  if (!tls) return 'none';
  const [{ readTls }, { X509Certificate }] = await Promise.all([
    import('../../core/os/http/tls.js'),
    import('node:crypto'),
  ]);
  const until = new Date(new X509Certificate(readTls(tls).cert).validTo);
  const left = until.getTime() - Date.now();
  const detail = `${left > 0 ? 'valid until' : 'expired on'} ${until.toISOString().slice(0, 10)}`;
  if (left > EXPIRY_WARNING_MS) return detail;
  return { status: left > 0 ? 'WARN' : 'FAIL', detail, fix: 'Renew it, and restart the server.' };
}
