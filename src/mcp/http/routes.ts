import { type Context, Hono, type MiddlewareHandler } from 'hono';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { limitBody, limitRate } from '../../core/os/http/guards.js';
import { scopeOf } from '../../owner/auth/scopes.js';
import type { Tool } from '../../toolsets/declare/tool.js';
import { loadTools } from '../../toolsets/toolsets.js';
import type { Protocol } from '../messages.js';
import type { Offer } from '../offer.js';
import { answerPost, type McpEnv } from './endpoint.js';
import { EventStreams } from './sse.js';

export type McpSettings = {
  /** Authenticates the request: sets `visitor` to the signed-in client, or sends a refusal. */
  admit: MiddlewareHandler;
  /** How clients sign in, as ChatGPT wants it stated on every tool. */
  scheme?: 'oauth2' | 'noauth';
  protocol: Protocol;
  sse: boolean;
  maxWaitSeconds?: number;
};

export function mcpRoutes(bridge: Bridge, settings: McpSettings): Hono<McpEnv> {
  const { admit, protocol, sse } = settings;
  const { requests_per_minute, max_body_bytes } = bridge.config.http;
  const guards = [admit, limitRate(requests_per_minute, clientOf), limitBody(max_body_bytes)] as const;
  const offerTo = offers(bridge, settings);
  const app = new Hono<McpEnv>();
  app.post('/mcp', ...guards, async (c) => answerPost(c, await offerTo(c), protocol));
  // There is no session to end, and no stream to open.
  app.delete('/mcp', admit, (c) => c.body(null, 200));
  app.all('/mcp', admit, (c) => c.body(null, 405, { allow: 'POST, DELETE' }));
  if (sse) {
    const streams = new EventStreams();
    app.get('/sse', ...guards, async (c) => streams.open(c, await offerTo(c)));
    app.post('/messages', ...guards, async (c) => streams.post(c, await offerTo(c)));
  }
  return app;
}

/** A signed-in client gets only the toolsets that it was granted, and sees only its own jobs. */
function offers(bridge: Bridge, { scheme, maxWaitSeconds }: McpSettings): (c: Context<McpEnv>) => Promise<Offer> {
  const loaded = new Map<string, Promise<Tool[]>>();
  return async (c) => {
    const { id, name, toolsets } = c.get('visitor');
    const key = toolsets.join();
    const tools = loaded.get(key) ?? loadTools(bridge.config, toolsets);
    loaded.set(key, tools);
    const securitySchemes = [{ type: scheme, ...(scheme === 'oauth2' && { scopes: toolsets.map(scopeOf) }) }];
    return {
      bridge: id === null ? bridge : bridge.forClient(id),
      tools: await tools,
      caller: name,
      toolFields: scheme && { securitySchemes, _meta: { securitySchemes } },
      maxWaitSeconds,
    };
  };
}

function clientOf(c: Context<McpEnv>): string {
  return c.get('visitor').id ?? '';
}
