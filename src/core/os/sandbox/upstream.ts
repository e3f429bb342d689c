// The owner's own proxy, on a network that has no other way out.
import { once } from 'node:events';
import { type ClientRequest, request as httpRequest, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { unescape as decode } from 'node:querystring';
import type { Environment } from '../environment.js';
import { type Target, withoutBrackets } from './hosts.js';

/** The proxy that the owner's variables name for this target, read as curl reads them. */
export function upstreamFor(env: Environment, scheme: 'http' | 'https', { host, port }: Target): URL | undefined {
  const read = (name: string): string => env[name] || env[name.toUpperCase()] || '';
  const name = withoutBrackets(host);
  const direct = read('no_proxy')
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => withoutBrackets(entry.replace(/^\*?\./, '').replace(new RegExp(`:${port}$`), '')));
  if (direct.some((entry) => entry === '*' || entry === name || name.endsWith(`.${entry}`))) return undefined;
  const setting = read(`${scheme}_proxy`);
  const url = setting.includes('://') ? setting : `http://${setting}`;
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}

export function askUpstream(proxy: URL, method: string, path: string, headers: OutgoingHttpHeaders): ClientRequest {
  const { protocol, hostname, port, username, password } = proxy;
  const login = Buffer.from(decode(`${username}:${password}`)).toString('base64');
  const host = withoutBrackets(hostname);
  const options = {
    ...{ host, port, method, path, agent: false },
    headers: { ...headers, ...(username && { 'proxy-authorization': `Basic ${login}` }) },
  };
  // Node would take the name for the certificate from the Host header, which names the target.
  return protocol === 'https:' ? httpsRequest({ ...options, servername: host }) : httpRequest(options);
}

export async function tunnelThrough(proxy: URL, { host, port }: Target, signal: AbortSignal): Promise<Socket> {
  const request = askUpstream(proxy, 'CONNECT', `${host}:${port}`, { host: `${host}:${port}` });
  request.on('error', () => {}).end();
  try {
    const [{ statusCode }, socket, head] = await once(request, 'connect', { signal });
    if (statusCode !== 200) throw new Error('The proxy refused the tunnel.');
    socket.unshift(head);
    return socket;
  } catch (error) {
    request.destroy();
    throw error;
  }
}
