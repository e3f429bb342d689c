import type { Bridge } from '../core/base/bridge/bridge.js';
import type { ToolsetName } from '../core/base/config/schema.js';
import type { Protocol } from '../mcp/messages.js';
import { createServer } from '../mcp/server.js';
import { StdioTransport } from '../mcp/stdio.js';
import { startWatchdog } from '../owner/jobs/watchdog.js';
import { noteTunnelCall } from '../owner/setup/tunnel/last-call.js';
import { loadTools, parseToolsets } from '../toolsets/toolsets.js';
import { openBridge } from './open.js';
import { printNotice } from './output.js';

export type ServeFlags = {
  home?: string;
  init?: boolean;
  toolsets?: string;
  protocol?: Protocol;
  'max-wait'?: number;
  tunnel?: boolean;
  http?: boolean;
  host?: string;
  port?: number;
  sse?: boolean;
  'no-auth'?: boolean;
};

export async function serve(flags: ServeFlags): Promise<void> {
  const bridge = openBridge(flags.home);
  if (flags.init) (await import('../owner/setup/default-config.js')).writeDefaultConfig(bridge);
  const toolsets = flags.toolsets === undefined ? bridge.config.toolsets : parseToolsets(flags.toolsets);
  await (flags.http ? overHttp : overStdio)(bridge, toolsets, flags);
  startWatchdog(bridge);
}

async function overStdio(bridge: Bridge, toolsets: ToolsetName[], flags: ServeFlags): Promise<void> {
  const tools = await loadTools(bridge.config, toolsets);
  if (flags.init || process.stdin.isTTY)
    printNotice((await import('../owner/setup/greeting.js')).greeting(bridge, tools.length));
  const onCall = flags.tunnel ? () => noteTunnelCall(bridge.home) : undefined;
  const offer = { bridge, tools, maxWaitSeconds: flags['max-wait'], onCall };
  const transport = new StdioTransport(process.stdin, process.stdout, flags.protocol === 'auto' ? offer : undefined);
  await createServer(offer).connect(transport);
}

async function overHttp(bridge: Bridge, toolsets: ToolsetName[], flags: ServeFlags): Promise<void> {
  const { serveHttp } = await import('../mcp/http/serve.js');
  const { host, port, sse, protocol, 'no-auth': noAuth, 'max-wait': maxWaitSeconds } = flags;
  const options = { toolsets: [...new Set(toolsets)], host, port, sse, protocol, noAuth, maxWaitSeconds };
  const { url, publicUrl, signIn, warning } = await serveHttp(bridge, options);
  const lines = [
    `Serving MCP at ${url}/mcp`,
    `Toolsets: ${options.toolsets.join(', ')}`,
    `Sign-in: ${signIn.join(', ') || 'none, so every user and program on this machine can call'}`,
    publicUrl && `Give clients this URL: ${publicUrl}`,
    warning && `Warning: ${warning}`,
  ];
  printNotice(lines.filter(Boolean).join('\n'));
}
