// What every listener checks before it looks at a request.
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { LOOPBACK_NAMES } from '../../base/config/sections/http.js';
import { debugError, toBridgeError } from '../../base/errors.js';
import { clip } from '../../base/text/code-points.js';
import { RateLimit } from './rate-limit.js';

export type Allowed = {
  /** Host names besides loopback. Any port passes. */
  hosts: string[];
  /** Origins besides the one that the request is addressed to. */
  origins: string[];
  /** The settings that add to each list. A refusal names them. */
  hostSetting: string;
  originSetting: string;
};

const FORWARDING_HEADER = /^(forwarded|via|x-forwarded-.*|x-real-ip|true-client-ip|cf-.*|tailscale-.*|ngrok-.*)$/;

/** An error response in the shape that OAuth prescribes, which MCP clients also show. */
export function refuse(c: Context, status: ContentfulStatusCode, error: string, description: string): Response {
  return c.json({ error, error_description: description }, status);
}

/** For `app.onError`. */
export function reportFailure(cause: unknown, c: Context): Response {
  const error = toBridgeError(cause);
  debugError(error);
  return refuse(c, 500, 'server_error', `${error.message} ${error.action}`);
}

/** Refuses requests from other sites' pages, whether cross-origin or by DNS rebinding. */
export function checkHostAndOrigin({ hosts, origins, hostSetting, originSetting }: Allowed): MiddlewareHandler {
  const names = new Set([...LOOPBACK_NAMES, ...hosts.map((name) => name.toLowerCase())]);
  return async (c, next) => {
    const host = c.req.header('host')?.toLowerCase() ?? '';
    const name = host.replace(/:\d+$/, '');
    if (!names.has(name)) {
      return refuse(c, 403, 'forbidden', `The host "${clip(name, 100)}" is not allowed. See ${hostSetting}.`);
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, ...origins].includes(origin)) {
      return refuse(c, 403, 'forbidden', `The origin "${clip(origin, 100)}" is not allowed. See ${originSetting}.`);
    }
    return next();
  };
}

/** Whether a proxy or tunnel says that it passed this request on. */
export function isForwarded(c: Context): boolean {
  return Object.keys(c.req.header()).some((name) => FORWARDING_HEADER.test(name));
}

/** Refuses a body over `maxBytes`. One with a Content-Length is refused without being read. */
export function limitBody(maxBytes: number): MiddlewareHandler {
  const onError = (c: Context): Response =>
    refuse(c, 413, 'too_large', `A request may have at most ${maxBytes} bytes.`);
  const whileReading = bodyLimit({ maxSize: maxBytes, onError });
  return async (c, next) => {
    if (c.req.header('transfer-encoding')) return whileReading(c, next);
    return Number(c.req.header('content-length') ?? 0) > maxBytes ? onError(c) : next();
  };
}

/** Limits requests per minute. Those for which `keyOf` returns the same key are counted together. */
export function limitRate(perMinute: number, keyOf: (c: Context) => string): MiddlewareHandler {
  const rate = new RateLimit(perMinute, 60);
  return async (c, next) => {
    const waitSeconds = rate.take(keyOf(c));
    if (waitSeconds === 0) return next();
    c.header('retry-after', String(waitSeconds));
    return refuse(c, 429, 'slow_down', `Too many requests. Try again in ${waitSeconds} s.`);
  };
}
