import { CLIENT_INFO_META_KEY, Server } from '@modelcontextprotocol/server';
import { digString } from '../core/base/text/json.js';
import { cardsOf, listCards, readCard } from './cards.js';
import { callTool, listTools, type Offer, SERVER_OPTIONS, serverInfo } from './offer.js';

/** A server for MCP 2026-07-28, in which every request states its own version and client. */
export function createModernServer(offer: Offer): Server {
  const server = new Server(serverInfo(), SERVER_OPTIONS);
  server.setRequestHandler('tools/list', () => listTools(offer));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    callTool(offer, params, digString(mcpReq.envelope, CLIENT_INFO_META_KEY, 'name'), mcpReq.signal, mcpReq.notify),
  );
  const cards = cardsOf(offer.tools);
  server.setRequestHandler('resources/list', () => listCards(cards));
  if (cards.length > 0) server.setRequestHandler('resources/read', ({ params }) => readCard(cards, params.uri));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('prompts/list', () => ({ prompts: [] }));
  return server;
}
