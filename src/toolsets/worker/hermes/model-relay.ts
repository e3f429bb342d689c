import { ModelRelay } from '../../../core/jobs/relay/relay.js';
import { keyHeader, type Route, urlBelow } from '../../../core/jobs/relay/route.js';
import { type ModelServer, readKey } from '../model-server.js';
import type { Outages } from '../outages.js';
import type { ToolGate } from './gate.js';

const CHAT = '/chat/completions';

/** A job's records, steps and deadline already bound how much it asks. */
const NO_BUDGET = { requests: Infinity, bytes: Infinity, atOnce: Infinity };

export function modelRelay(server: ModelServer, gate: ToolGate, outages: Outages): ModelRelay {
  const route: Route = {
    // Hermes also probes for several kinds of local server, and needs none of them.
    calls: /^POST \/v1\/chat\/completions$/,
    upstream: async () => ({ url: urlBelow(server.url, CHAT), headers: keyHeader(CHAT, readKey(server)) }),
  };
  return new ModelRelay(route, {
    limits: NO_BUDGET,
    screen: (call, response) => gate.screen(call, response),
    pace: (send, hangUp) => outages.sendPatiently(send, hangUp),
  });
}
