// Setting up a broker, and pairing devices with it.
import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { LOOPBACK_NAMES } from '../../../core/base/config/sections/http.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { type Change, editConfig, previewConfig } from '../../../core/os/edit-config.js';
import { brokerKeyFile, changingKeys, gatewayFile } from '../common/files.js';
import { Keyring } from '../common/keyring.js';
import { BROKER_NAME, formatPairing } from '../common/pairing.js';
import { addDevice, listDevices } from '../ledger/devices.js';
import { keysInUse, openEngine, withLedger } from '../ledger/ledger.js';

export type InitOptions = { url?: string; port?: number; proxy?: boolean; databaseUrl?: string };

export type Paired = { device: string; url: string; needs_ssh: boolean; pairing: string };

const CERTIFICATE_DAYS = 3650;
const DAY_MS = 86_400_000;

/** Creates whichever of the key and the certificate is missing. Neither is ever replaced. */
export async function initBroker(bridge: Bridge, options: InitOptions): Promise<void> {
  const { home } = bridge;
  const changes = changesFor(options);
  previewConfig(home, changes);
  // Connect before saving the URL, so that a wrong one does not cut a working broker off from its ledger.
  if (options.databaseUrl) await (await openEngine(home, options.databaseUrl)).db.destroy();
  editConfig(home, changes);
  await changingKeys(home, async () => {
    await makeKey(bridge);
    const ownTls = bridge.config.gateway.broker.tls === 'own';
    if (ownTls && !existsSync(gatewayFile(home, 'tls.crt'))) await makeCertificate(bridge);
  });
}

export function isPaired(bridge: Bridge, device: string): Promise<boolean> {
  return withLedger(bridge, async (ledger) =>
    (await listDevices(ledger)).some(({ name, revoked }) => name === device && revoked === null),
  );
}

export function pairDevice(bridge: Bridge, device: string): Promise<Paired> {
  return withLedger(bridge, async (ledger) => {
    const { tls, port, public_url: url = `https://127.0.0.1:${port}` } = ledger.settings;
    const certificate = tls === 'own' ? readCertificate(bridge).raw.toString('base64') : null;
    const token = await addDevice(ledger, device);
    bridge.audit.record({ component: 'gateway', action: 'pair_device', subject: device, outcome: 'paired' });
    const needs_ssh = LOOPBACK_NAMES.includes(new URL(url).hostname);
    return { device, url, needs_ssh, pairing: formatPairing({ url, device, token, certificate }) };
  });
}

export function readCertificate({ home }: Bridge): X509Certificate {
  const file = gatewayFile(home, 'tls.crt');
  try {
    return new X509Certificate(readFileSync(file));
  } catch (cause) {
    const action = 'Restore it, or remove it and run `bridge gateway init`; every device must then pair again.';
    throw new BridgeError('config_invalid', `${file} is missing, or is no certificate.`, action, { cause });
  }
}

function changesFor({ url, port, proxy, databaseUrl }: InitOptions): Change[] {
  if (url !== undefined && !(url.startsWith('https://') && URL.canParse(url))) {
    throw new BridgeError('usage', '--url is not an https:// address.', 'Write it like https://server.example:8790.');
  }
  // Without a proxy, devices come straight to the broker's own port.
  const direct = url && !proxy ? new URL(url) : undefined;
  const settings = {
    public_url: url,
    port: port ?? (direct && Number(direct.port || 443)),
    host: proxy ? '127.0.0.1' : direct && listeningHostFor(direct),
    tls: proxy ? 'proxy' : direct && 'own',
    database_url: databaseUrl,
  };
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ({ key: ['gateway', 'broker', name], value }));
}

/** Listens on all interfaces unless the URL is loopback: a name or a router's address does not identify one. */
function listeningHostFor({ hostname }: URL): string {
  if (LOOPBACK_NAMES.includes(hostname)) return hostname.replace(/[[\]]/g, '');
  return hostname.startsWith('[') ? '::' : '0.0.0.0';
}

/** Refuses to make a key for a ledger that already has data, since that would hide the loss of its real key. */
async function makeKey(bridge: Bridge): Promise<void> {
  const keyring = new Keyring(brokerKeyFile(bridge));
  if (existsSync(keyring.file)) return;
  const { db } = await openEngine(bridge.home, bridge.config.gateway.broker.database_url);
  const inUse = await keysInUse(db).finally(() => db.destroy());
  if (inUse.length === 0) return keyring.addKey();
  const message = `The ledger is already encrypted, and its key file ${keyring.file} is missing.`;
  throw new BridgeError('config_invalid', message, 'Copy the file from the first broker, or from its backup.');
}

async function makeCertificate({ home, config }: Bridge): Promise<void> {
  const { default: selfsigned } = await import('selfsigned');
  const host = new URL(config.gateway.broker.public_url ?? 'https://127.0.0.1').hostname.replace(/[[\]]/g, '');
  const named = isIP(host) ? ({ type: 7, ip: host } as const) : ({ type: 2, value: host } as const);
  const made = await selfsigned.generate([{ name: 'commonName', value: BROKER_NAME }], {
    keyType: 'ec',
    algorithm: 'sha256',
    // A day early, for a laptop whose clock is behind.
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + CERTIFICATE_DAYS * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: [{ type: 2, value: BROKER_NAME }, named] },
    ],
  });
  writeSettingsFile(gatewayFile(home, 'tls.key'), made.private);
  writeSettingsFile(gatewayFile(home, 'tls.crt'), made.cert);
}
