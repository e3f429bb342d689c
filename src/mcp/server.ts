import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { callTool, listTools, type Offer, SERVER_OPTIONS, serverInfo } from './offer.js';

/** A server for the protocol revisions that begin with `initialize`. */
export function createServer(offer: Offer): Server {
  const server = new Server(serverInfo(), SERVER_OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, () => listTools(offer));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    callTool(offer, params, server.getClientVersion()?.name, signal),
  );
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [] }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: [] }));
  return server;
}
