import {
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  type Transport,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { dig } from '../core/base/text/json.js';
import { createModernServer } from './modern-server.js';
import type { Offer } from './offer.js';

const SUPPORTED = ['2026-07-28'];

/** Serves MCP 2026-07-28 on a pipe that also carries older messages. Returns the function to pass messages to. */
export function serveModern(offer: Offer, send: (message: object) => Promise<void>): (message: object) => void {
  const channel: Transport = { send, start: async () => {}, close: async () => {} };
  serveStdio(() => createModernServer(offer), { legacy: 'reject', transport: channel });
  return (message) => {
    // The SDK checks the version of a pipe's first request only.
    const requested = String(dig(message, 'params', '_meta', PROTOCOL_VERSION_META_KEY));
    if ('id' in message && !SUPPORTED.includes(requested)) {
      const { code, message: text, data } = new UnsupportedProtocolVersionError({ supported: SUPPORTED, requested });
      void send({ jsonrpc: '2.0', id: message.id, error: { code, message: text, data } });
    } else channel.onmessage?.(message as JSONRPCMessage);
  };
}
