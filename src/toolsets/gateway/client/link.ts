// The laptop's side of the wire contract. The certificate is always verified, and no setting turns that off.
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import type * as z from 'zod';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { configuredPath } from '../../../core/base/config/load.js';
import type { Config } from '../../../core/base/config/schema.js';
import { LOOPBACK_NAMES } from '../../../core/base/config/sections/http.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError, systemCode } from '../../../core/base/errors.js';
import { dig, parseJson } from '../../../core/base/text/json.js';
import { readAtMost } from '../../../core/os/files/read-at-most.js';
import type { ProcessId } from '../../../core/os/identity.js';
import { faultSchema, isRefusalCode, KEEPALIVE_MS, MAX_UPLOAD_BYTES, Refusal } from '../common/contract.js';
import { BROKER_NAME, type Pairing, pinnedCertificate } from '../common/pairing.js';
import { type Forward, openForward } from './ssh-forward.js';

export type Route = Pick<Config['gateway']['client'], 'ca_file' | 'ssh'> & { url: string };

type Sent = { body?: string | Buffer; headers?: Record<string, string>; silenceMs?: number };

const SILENCE_MS = 20_000;

/** A result of 1 MiB grows sixfold if every byte is escaped. */
export const MAX_REPLY_BYTES = MAX_UPLOAD_BYTES;

const CERTIFICATE_FAULT = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;

export class Link {
  private closed = false;

  private constructor(
    private readonly url: URL,
    private readonly token: string,
    private readonly agent: Agent,
    private readonly forward?: Forward,
  ) {}

  static async open(bridge: Bridge, route: Route, pairing: Pairing, onSsh?: (child: ProcessId) => void): Promise<Link> {
    const url = new URL(route.url);
    const pinned = pinnedCertificate(pairing);
    const name = pinned ? BROKER_NAME : url.hostname.replace(/[[\]]/g, '');
    const agent = new Agent({
      keepAlive: true,
      rejectUnauthorized: true,
      ca: pinned?.toString() ?? readAuthority(bridge, route),
      checkServerIdentity: (_host: string, certificate: PeerCertificate) => checkServerIdentity(name, certificate),
    });
    const target = `${url.hostname}:${url.port || 443}`;
    const forward = route.ssh.host ? await openForward(bridge, route.ssh, target, onSsh) : undefined;
    return new Link(url, pairing.token, agent, forward);
  }

  get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
    return this.json('GET', path, {}, schema);
  }

  post<Schema extends z.ZodType>(path: string, body: object, schema: Schema): Promise<z.output<Schema>> {
    const sent = { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
    return this.json('POST', path, sent, schema);
  }

  async json<Schema extends z.ZodType>(
    method: string,
    path: string,
    sent: Sent,
    schema: Schema,
  ): Promise<z.output<Schema>> {
    const bytes = await this.read(await this.send(method, path, sent));
    return parseReply(schema, bytes.toString());
  }

  async download(path: string): Promise<Buffer> {
    return this.read(await this.send('GET', path, {}));
  }

  /** Returns once the broker has accepted the cursor. Three missed keepalives break the stream. */
  async events(after: number): Promise<AsyncIterable<string>> {
    const response = await this.send('GET', `/v1/events?after=${after}`, { silenceMs: 3 * KEEPALIVE_MS });
    return this.chunks<string>(response.setEncoding('utf8'));
  }

  /** Also breaks every request that is under way. */
  close(): void {
    this.closed = true;
    this.agent.destroy();
    this.forward?.close();
  }

  private async send(method: string, path: string, { body, headers, silenceMs }: Sent): Promise<IncomingMessage> {
    if (this.closed) throw this.broken(undefined);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(this.url.href.replace(/\/$/, '') + path, {
        ...(this.forward && { hostname: '127.0.0.1', port: this.forward.port }),
        method,
        agent: this.agent,
        timeout: silenceMs ?? SILENCE_MS,
        headers: { ...headers, host: this.url.host, authorization: `Bearer ${this.token}` },
      });
      outgoing.on('timeout', () => outgoing.destroy(Object.assign(new Error('silence'), { code: 'ETIMEDOUT' })));
      outgoing
        .on('response', resolve)
        .on('error', (cause) => reject(this.broken(cause)))
        .end(body);
    });
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw toRefusal((await this.read(response)).toString(), `status ${status}`);
  }

  private read(response: IncomingMessage): Promise<Buffer> {
    return readAtMost(this.chunks<Buffer>(response), MAX_REPLY_BYTES, () => notABroker('too much'));
  }

  private async *chunks<Chunk>(response: IncomingMessage): AsyncIterable<Chunk> {
    try {
      yield* response;
    } catch (cause) {
      throw this.broken(cause);
    }
  }

  private broken(cause: unknown): BridgeError {
    const code = systemCode(cause) ?? 'closed';
    if (CERTIFICATE_FAULT.test(code)) {
      const message = `The certificate at ${this.url.origin} is not one that this laptop trusts (${code}).`;
      const action = 'If the server has a new one, pair again. For a proxy, see gateway.client.ca_file.';
      return new BridgeError('policy_denied', message, action, { cause });
    }
    const via = this.forward ? ' through SSH' : '';
    const message = `The broker at ${this.url.origin} cannot be reached${via} (${code}).`;
    const action =
      !this.forward && LOOPBACK_NAMES.includes(this.url.hostname)
        ? 'That address is this machine. If the broker runs on another, join with --ssh USER@SERVER.'
        : 'Check that `bridge gateway broker` runs on the server.';
    return new BridgeError('unavailable', message, action, { cause });
  }
}

export function parseReply<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> {
  const parsed = schema.safeParse(parseJson(text));
  if (!parsed.success) throw notABroker('something that is not in the contract');
  return parsed.data;
}

/** Only an error in the broker's format is a refusal. A proxy's error page does not show if the request arrived. */
export function toRefusal(body: string, otherwise: string): BridgeError {
  const fault = faultSchema.safeParse(dig(parseJson(body), 'error')).data;
  if (!fault || !isRefusalCode(fault.code)) return notABroker(otherwise);
  return new Refusal(fault.code, fault.message, fault.details ?? undefined);
}

function notABroker(answer: string): BridgeError {
  const action = 'Check gateway.client.url, and the proxy if there is one.';
  return new BridgeError('unavailable', `The broker's address answered with ${answer}.`, action);
}

function readAuthority({ home }: Bridge, { ca_file }: Route): string | undefined {
  if (!ca_file) return undefined;
  const file = configuredPath(home, ca_file);
  const text = readSettingsFile(file);
  if (text?.includes('-----BEGIN CERTIFICATE-----')) return text;
  throw new BridgeError('config_invalid', `${file} is missing, or is no PEM certificate.`, 'Correct its path.');
}
