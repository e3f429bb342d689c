// The relay, in the supervisor, through which a private Hermes reaches the model. Hermes has no route that lists a
// run's tools, but each request to the model names them all, so the relay checks them. It also adds the API key.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { BridgeError, systemCode } from '../../../core/base/errors.js';
import { dig, digString, parseJson } from '../../../core/base/text/json.js';
import { callModelServer, type ModelServer, readKey } from '../model-server.js';

const ROUTE = '/chat/completions';

export class ModelGate {
  /** The token that Hermes is given as the model's API key. It keeps the machine's other users out of the relay. */
  readonly token: string = randomBytes(24).toString('hex');
  /** Set once Hermes has offered the wrong tools. From then on, every request is refused. */
  breach?: BridgeError;
  /** False until Hermes has offered the right tools. Until then the gate sends a fixed reply instead of relaying. */
  proven: boolean;
  private readonly listener: Server;

  /** `tools` are the names that Hermes must offer, no more and no fewer. Null lets it offer any. */
  constructor(
    private readonly server: ModelServer,
    private readonly tools: string[] | null,
  ) {
    this.proven = tools === null;
    this.listener = createServer((request, response) => {
      this.serve(request, response).catch((error) => {
        if (response.headersSent) response.destroy();
        else refuse(response, 502, `The model server at ${server.url} does not answer (${systemCode(error)}).`);
      });
    });
  }

  /** Returns the gate's origin. */
  async open(): Promise<string> {
    await once(this.listener.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  /** Also cuts the model calls in flight. */
  close(): void {
    this.listener.close().closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Hermes probes for several kinds of local server, and needs none of them.
    if (request.method !== 'POST' || request.url !== `/v1${ROUTE}`) return refuse(response, 404, 'No such route.');
    if (request.headers.authorization !== `Bearer ${this.token}`) return refuse(response, 401, 'Wrong token.');
    const body = await text(request);
    this.breach ??= this.findBreach(body);
    if (this.breach) return refuse(response, 400, this.breach.message);
    if (this.proven) return this.relay(body, response);
    this.proven = true;
    const choices = [{ index: 0, delta: { role: 'assistant', content: 'Ready.' }, finish_reason: 'stop' }];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ object: 'chat.completion.chunk', choices })}\n\ndata: [DONE]\n\n`);
  }

  private findBreach(body: string): BridgeError | undefined {
    const { tools } = this;
    if (tools === null) return undefined;
    const listed = dig(parseJson(body), 'tools');
    const offered = Array.isArray(listed) ? listed.map((tool) => digString(tool, 'function', 'name') ?? '?') : [];
    const foreign = offered.filter((name) => !tools.includes(name));
    if (foreign.length > 0) {
      const message = `Hermes offered the model tools that a batch must not have (${foreign.join(', ')}), so it was cut off.`;
      return new BridgeError('policy_denied', message, 'Check which Hermes worker.hermes_binary names.');
    }
    // At its step limit Hermes asks for a last answer, with no tools at all.
    if (tools.every((name) => offered.includes(name)) || (this.proven && offered.length === 0)) return undefined;
    const action = "Give Hermes its MCP support: `pip install 'hermes-agent[mcp]'`.";
    return new BridgeError('unavailable', 'Hermes did not load the inspection tools.', action);
  }

  private async relay(body: string, response: ServerResponse): Promise<void> {
    const hangUp = new AbortController();
    response.once('close', () => hangUp.abort());
    const reply = await callModelServer(this.server, ROUTE, hangUp.signal, body);
    const status = reply.statusCode ?? 502;
    response.writeHead(status, { 'content-type': reply.headers['content-type'] ?? 'application/json' });
    if (status === 200) return pipeline(reply, response);
    // A server may quote the key in an error, which Hermes would log.
    const [complaint, key] = [await text(reply), readKey(this.server)];
    response.end(key ? complaint.replaceAll(key, '[REDACTED]') : complaint);
  }
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}
