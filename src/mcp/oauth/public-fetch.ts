// Fetches a URL that a stranger chose. The host is resolved once, and we connect to the address that was checked, so
// that a second DNS answer cannot point the request at a private network.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { BlockList, isIP, isIPv4 } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect } from 'node:tls';
import { systemCode } from '../../core/base/errors.js';
import { readAtMost } from '../../core/os/files/read-at-most.js';
import { OAuthRefusal } from './refusal.js';

export type Network = {
  resolve(hostname: string): Promise<string[]>;
  /** A connection to port 443 of `address`, whose certificate is good for `hostname`. */
  dial(address: string, hostname: string): Duplex;
};

export const MAX_DOCUMENT_BYTES = 65_536;
const TIMEOUT_MS = 5000;

const INTERNET: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  dial: dialTls,
};

const GLOBAL_IPV6 = subnets(['2000::/3']);
const SPECIAL = subnets([
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
  '2001::/23',
  '2001:db8::/32',
  '2002::/16',
  '3fff::/20',
]);

/** The text at an HTTPS URL on the public internet, with no redirect and no proxy. */
export async function fetchPublic(url: URL, network: Network = INTERNET): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  // A DNS lookup cannot be aborted, so race it against the timeout.
  const timedOut = once(signal, 'abort').then(() => Promise.reject(signal.reason));
  try {
    return await Promise.race([download(url, network, signal), timedOut]);
  } catch (cause) {
    if (cause instanceof OAuthRefusal) throw cause;
    throw unreachable(signal.aborted ? 'it took too long' : (systemCode(cause) ?? 'the connection failed'));
  }
}

/** The certificate is checked against `hostname`, whatever NODE_TLS_REJECT_UNAUTHORIZED says. */
export function dialTls(
  address: string,
  hostname: string,
  options: Pick<ConnectionOptions, 'port' | 'ca'> = {},
): Duplex {
  return connect({ port: 443, ...options, host: address, servername: hostname, rejectUnauthorized: true });
}

async function download(url: URL, network: Network, signal: AbortSignal): Promise<string> {
  const { hostname, pathname: path } = url;
  const addresses = isIP(hostname) || hostname.startsWith('[') ? [] : await network.resolve(hostname);
  // Prefer IPv4, since many home networks have no IPv6 route.
  const address = addresses.find(isIPv4) ?? addresses[0];
  if (!address || !addresses.every(isPublic)) throw unreachable('its host is not a public name');
  signal.throwIfAborted();
  const headers = { host: hostname, accept: 'application/json', 'user-agent': 'hermes-bridge' };
  const sent = request({ path, headers, signal, createConnection: () => network.dial(address, hostname) });
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      sent.on('response', resolve).on('error', reject).end();
    });
    if (response.statusCode !== 200) throw unreachable(`status ${response.statusCode}`);
    const tooLarge = (): Error => unreachable(`it has more than ${MAX_DOCUMENT_BYTES} bytes`);
    return new TextDecoder().decode(await readAtMost(response, MAX_DOCUMENT_BYTES, tooLarge));
  } finally {
    sent.destroy();
  }
}

function isPublic(address: string): boolean {
  if (isIPv4(address)) return !SPECIAL.check(address, 'ipv4');
  return GLOBAL_IPV6.check(address, 'ipv6') && !SPECIAL.check(address, 'ipv6');
}

function subnets(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [network = '', prefix] = range.split('/');
    list.addSubnet(network, Number(prefix), isIPv4(network) ? 'ipv4' : 'ipv6');
  }
  return list;
}

function unreachable(reason: string): OAuthRefusal {
  return new OAuthRefusal('invalid_client', `The client's document was not fetched: ${reason}.`);
}
