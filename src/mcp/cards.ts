// MCP Apps: a tool's card is a resource, which the client reads and shows in a frame beside the tool's result.
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import type { Card, Tool } from '../toolsets/declare/tool.js';

const mimeType = 'text/html;profile=mcp-app';

/** It names no domain in `csp`, so the client lets a card load nothing and reach nothing. */
const _meta = { ui: { prefersBorder: true } };

type Listed = { uri: string; name: string; description: string; mimeType: string };

export function cardsOf(tools: Tool[]): Card[] {
  return tools.flatMap(({ card }) => card ?? []);
}

export function listCards(cards: Card[]): { resources: Listed[] } {
  return { resources: cards.map(({ uri, name, description }) => ({ uri, name, description, mimeType, _meta })) };
}

export async function readCard(cards: Card[], uri: string): Promise<{ contents: { uri: string; text: string }[] }> {
  const card = cards.find((candidate) => candidate.uri === uri);
  // Both SDKs send an error's `code` and `message` to the client.
  if (!card) throw Object.assign(new Error('There is no resource with that uri.'), { code: ErrorCode.InvalidParams });
  const content = { uri, mimeType, text: await card.readHtml(), _meta };
  return { contents: [content] };
}
