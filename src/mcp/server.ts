import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { cardsOf, listCards, readCard } from './cards.js';
import { callTool, listTools, type Offer, SERVER_OPTIONS, serverInfo } from './offer.js';

/** A server for the protocol revisions that begin with `initialize`. */
export function createServer(offer: Offer): Server {
  const server = new Server(serverInfo(), SERVER_OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, () => listTools(offer));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) =>
    callTool(offer, params, server.getClientVersion()?.name, signal, sendNotification),
  );
  const cards = cardsOf(offer.tools);
  server.setRequestHandler(ListResourcesRequestSchema, () => listCards(cards));
  if (cards.length > 0)
    server.setRequestHandler(ReadResourceRequestSchema, ({ params }) => readCard(cards, params.uri));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: [] }));
  return server;
}
