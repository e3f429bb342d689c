// A private Hermes reaches the model through a relay with this gate in front. Hermes has no route that lists a run's
// tools, but each request to the model names them all, so the gate checks them there.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { BridgeError } from '../../../core/base/errors.js';
import { dig, digString, parseJson } from '../../../core/base/text/json.js';
import type { Call } from '../../../core/jobs/relay/forward.js';

export class ToolGate {
  /** The token that Hermes is given as the model's API key. It keeps the machine's other users out of the relay. */
  readonly token: string = randomBytes(24).toString('hex');
  /** Set once Hermes has offered the wrong tools. From then on, every request is refused. */
  breach?: BridgeError;
  /** False until Hermes has offered the right tools. Until then the gate replies in the model's place. */
  proven: boolean;

  /** `tools` are the names that Hermes must offer, no more and no fewer. Null lets it offer any. */
  constructor(private readonly tools: string[] | null) {
    this.proven = tools === null;
  }

  screen({ headers, body }: Call, response: ServerResponse): void {
    if (headers.authorization !== `Bearer ${this.token}`) {
      response.writeHead(401).end();
      return;
    }
    this.breach ??= this.findBreach(body.toString());
    // Under this code Hermes gives up at once, whatever the breach was.
    if (this.breach) throw new BridgeError('policy_denied', this.breach.message, this.breach.action);
    if (this.proven) return;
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
}
