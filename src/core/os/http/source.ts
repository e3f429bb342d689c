// Who sent a request, as far as a rate limit can tell.
import { isIPv6 } from 'node:net';
import { getConnInfo } from '@hono/node-server/conninfo';
import type { Context } from 'hono';
import { clip } from '../../base/text/code-points.js';
import { isLoopback } from './address.js';

const IPV6_GROUPS = 8;
const NETWORK_GROUPS = 4;

/** X-Forwarded-For counts only from a proxy on this machine, and only its last entry, which that proxy added. */
export function sourceOf(c: Context): string {
  const peer = unmapped(getConnInfo(c).remote.address ?? '');
  const forwarded = isLoopback(peer) && c.req.header('x-forwarded-for')?.split(',').at(-1)?.trim();
  const address = forwarded ? unmapped(clip(forwarded, 64)) : peer;
  return isIPv6(address) ? networkOf(address) : address;
}

function unmapped(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/i, '');
}

/** One subscriber holds a whole /64, and could send each request from a new address. */
function networkOf(address: string): string {
  const [head = [], tail = []] = address
    .replace(/%.*/, '')
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(IPV6_GROUPS - head.length - tail.length).fill('0'), ...tail];
  return groups
    .slice(0, NETWORK_GROUPS)
    .map((group) => Number.parseInt(group, 16))
    .join(':');
}
