import * as z from 'zod';
import { flag, integer, lazySection, list, matching, path } from './fields.js';

export const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/** Whether only this machine can open the address. */
export function isLoopbackUrl(url: string): boolean {
  return URL.canParse(url) && LOOPBACK_NAMES.includes(new URL(url).hostname);
}

/** A scheme, a host and perhaps a port: HTTPS, or HTTP on loopback. It is kept as a browser would write it. */
export function secureOrigin(): z.ZodString {
  const error = 'must be an https:// address with no path, or an http:// one on 127.0.0.1 or localhost';
  return z
    .string({ error })
    .refine(isSecureOrigin, { error, abort: true })
    .overwrite((written) => new URL(written).origin);
}

function isSecureOrigin(written: string): boolean {
  if (!URL.canParse(written)) return false;
  const url = new URL(written);
  return isSecureAddress(url) && url.href === `${url.origin}/`;
}

export function isSecureAddress({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && LOOPBACK_NAMES.includes(hostname));
}

export const httpSection = lazySection(() => ({
  host: matching(/^[\w.:-]{1,253}$/, 'an IP address or a host name')
    .default('127.0.0.1')
    .describe('The address that `serve --http` listens on.'),
  port: integer(1, 65_535).default(8765).describe('The port that it listens on.'),
  tls_cert: path().optional().describe('A PEM certificate chain, to serve HTTPS without a proxy.'),
  tls_key: path().optional().describe('The PEM private key of `tls_cert`.'),
  sse: flag().default(false).describe('Whether the older HTTP+SSE transport is served too, at `/sse`.'),
  allowed_hosts: list(matching(/^([\w.-]{1,253}|\[[\da-fA-F:]+\])$/, 'a host name with no scheme or port'))
    .default([])
    .describe("Names accepted in the `Host` header, besides loopback, `host` and the issuer's."),
  allowed_origins: list(secureOrigin())
    .default([])
    .describe("Web pages that may call from a browser, besides the server's own."),
  max_body_bytes: integer(1024, 4_194_304).default(1_048_576).describe('Largest MCP request, in bytes.'),
  requests_per_minute: integer(1, 10_000_000).default(600).describe('MCP requests that one client may send a minute.'),
})).refine(({ tls_cert, tls_key }) => (tls_cert === undefined) === (tls_key === undefined), {
  path: ['tls_cert'],
  error: 'and http.tls_key must be set together',
});
