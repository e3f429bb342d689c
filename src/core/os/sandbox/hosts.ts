// Which hosts a job may reach. A pattern is `name`, `*.name`, `*` or an address, each with or without `:port`.
import { BlockList, isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { BridgeError } from '../../base/errors.js';

/** `host` is in the form of a URL's: lower case, Punycode, and brackets around an IPv6 address. */
export type Target = { host: string; port: number };

type Pattern = { host: string; port?: number };

/** Those of a pattern that names none. */
const WEB_PORTS = [80, 443];
const NAME = /^(?=.{1,253}$)[a-z\d_][a-z\d_-]*(\.[a-z\d_][a-z\d_-]*)*$/;

/** This machine, and the addresses at which clouds hand out credentials. */
const LOCAL = ranges(
  '0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 100.100.100.200/32 168.63.129.16/32 ::/96 fe80::/10 fd00:ec2::/32',
);
const PRIVATE = ranges(
  '10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 224.0.0.0/3 ' +
    '64:ff9b::/32 2001::/32 2002::/16 fc00::/7 fec0::/10 ff00::/8',
);

/** The form in which a pattern is stored and compared. A URL stands for its host and port. */
export function parseHostPattern(text: string): string {
  const pattern = readPattern(text.trim().replace(/^https?:\/\/([^/]*)(\/.*)?$/i, '$1'));
  if (pattern) return pattern.port ? `${pattern.host}:${pattern.port}` : pattern.host;
  // What stands before an @ may be a password.
  const message = `${JSON.stringify(text.replace(/^.*@/s, '…@'))} is not a host.`;
  throw new BridgeError('invalid_argument', message, 'Write it as example.com, *.example.com or 10.0.0.5:8080.');
}

/** Reads `host:port` as a client of the proxy sends it. */
export function readTarget(authority: string, defaultPort: number): Target | undefined {
  const pattern = readPattern(authority);
  return pattern && !pattern.host.includes('*') ? { host: pattern.host, port: pattern.port ?? defaultPort } : undefined;
}

/** The pattern that would allow this target. */
export function formatTarget({ host, port }: Target): string {
  return WEB_PORTS.includes(port) ? host : `${host}:${port}`;
}

/** The closest way in which one of the patterns names the target. `*.name` does not cover the name itself. */
export function matchHost(patterns: string[], { host, port }: Target): 'exact' | 'wildcard' | 'any' | undefined {
  const hosts = patterns
    .flatMap((text) => readPattern(text) ?? [])
    .filter((pattern) => (pattern.port ? pattern.port === port : WEB_PORTS.includes(port)))
    .map((pattern) => pattern.host);
  if (hosts.includes(host)) return 'exact';
  if (hosts.some((pattern) => pattern.startsWith('*.') && host.endsWith(pattern.slice(1)))) return 'wildcard';
  return hosts.includes('*') ? 'any' : undefined;
}

/**
 * Whether an allowed target may be reached at an address that its name resolved to. Whoever runs a name's DNS can point
 * it anywhere. So a private address needs the exact name, and a local one must itself be on the list.
 */
export function mayReach(patterns: string[], target: Target, address: string): boolean {
  if (matchHost(patterns, { ...target, host: addressAsHost(address) }) === 'exact') return true;
  const exact = matchHost(patterns, target) === 'exact';
  const family = familyOf(address);
  if (LOCAL.check(address, family) || ownAddresses().check(address, family))
    return exact && target.host === 'localhost';
  return exact || !PRIVATE.check(address, family);
}

export function addressAsHost(address: string): string {
  return readHost(isIP(address) === 6 ? `[${address}]` : address) ?? address;
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function readPattern(text: string): Pattern | undefined {
  const [, name = '', digits] = /^(\[.*\]|[^:]*)(?::(\d{1,5}))?$/.exec(isIP(text) === 6 ? `[${text}]` : text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port === 0 || (port ?? 0) > 65_535) return undefined;
  if (name === '*') return { host: name, port };
  const wildcard = name.startsWith('*.') ? '*.' : '';
  const host = readHost(name.slice(wildcard.length));
  return host && !(wildcard && isIP(withoutBrackets(host))) ? { host: wildcard + host, port } : undefined;
}

/** The URL parser gives each address one spelling, so 0x7f.1 is seen to be 127.0.0.1. */
function readHost(text: string): string | undefined {
  if (/[\s/\\?#@%]/.test(text) || !URL.canParse(`http://${text}`)) return undefined;
  const host = new URL(`http://${text}`).hostname.replace(/\.$/, '');
  return NAME.test(host) || (isIP(withoutBrackets(host)) === 6 && text.endsWith(']')) ? host : undefined;
}

function ownAddresses(): BlockList {
  const list = new BlockList();
  for (const own of Object.values(networkInterfaces()).flat())
    if (own) list.addAddress(own.address, familyOf(own.address));
  return list;
}

/** A list also matches an IPv4 address that is written as IPv6. */
function ranges(text: string): BlockList {
  const list = new BlockList();
  for (const range of text.split(' ')) {
    const [address = '', bits] = range.split('/');
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}
