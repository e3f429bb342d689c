import { isIPv6 } from 'node:net';
import type { Bridge } from '../../base/bridge/bridge.js';
import { configuredPath } from '../../base/config/load.js';
import { LOOPBACK_NAMES } from '../../base/config/sections/http.js';
import type { TlsFiles } from './tls.js';

export type Address = {
  host: string;
  /** 0 takes a free one. */
  port: number;
  tls?: TlsFiles;
  /** How the owner chooses another address, such as "--port or http.port". Errors name it. */
  setting: string;
};

/** Where `serve --http` listens. */
export function addressOf({ home, config }: Bridge, flags: { host?: string; port?: number } = {}): Address {
  const { host, port, tls_cert: cert, tls_key: key } = config.http;
  return {
    host: flags.host ?? host,
    port: flags.port ?? port,
    tls: cert && key ? { cert: configuredPath(home, cert), key: configuredPath(home, key) } : undefined,
    setting: '--host and --port, or http.host and http.port',
  };
}

/** A host as a URL writes it. */
export function urlHost(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

export function isLoopback(host: string): boolean {
  return LOOPBACK_NAMES.includes(urlHost(host));
}

/** A warning, if tokens would cross a network in the clear. */
export function exposure({ host, tls }: Address): string | undefined {
  return tls || isLoopback(host) ? undefined : `Without TLS on ${host}, anyone on that network can read the tokens.`;
}
