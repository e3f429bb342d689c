import { Flags } from '@oclif/core';
import { BridgeCommand } from '../cli/command.js';
import { port } from '../cli/flags.js';
import { serve } from '../cli/serve.js';
import { PROTOCOLS } from '../mcp/messages.js';

const HTTP = { helpGroup: 'HTTP', dependsOn: ['http'] };

export default class Serve extends BridgeCommand {
  static override summary = 'Serve MCP on stdin and stdout, or over HTTP for remote clients.';
  static override description =
    'Without --http, a client or tunnel runs this. With it, set up sign-in first: see `bridge auth init --help`.';
  static override examples = [
    'bridge serve',
    'bridge serve --protocol auto --max-wait 10',
    'bridge serve --http',
    'bridge serve --http --no-auth --port 7677',
  ];
  static override enableJsonFlag = false;
  static override flags = {
    'max-wait': Flags.integer({
      min: 1,
      max: 60,
      helpValue: 'SECONDS',
      summary: 'Shorten every wait, for a transport that carries one call at a time.',
    }),
    toolsets: Flags.string({
      helpValue: 'A,B',
      summary:
        'The families of tools to offer: core, jobs, ask, operator, worker, gateway. Default: `toolsets` in the config.',
    }),
    protocol: Flags.option({ options: PROTOCOLS })({
      summary: '`auto` also serves MCP 2026-07-28, choosing for each message. Default: legacy, but auto with --http.',
    }),
    http: Flags.boolean({ helpGroup: 'HTTP', summary: 'Serve streamable HTTP at /mcp.' }),
    host: Flags.string({
      ...HTTP,
      helpValue: 'ADDRESS',
      summary: 'The address to listen on. Default: http.host, else 127.0.0.1.',
    }),
    port: Flags.integer({
      ...HTTP,
      ...port,
      min: 0,
      summary: 'The port to listen on; 0 takes a free one. Default: http.port, else 8765.',
    }),
    sse: Flags.boolean({ ...HTTP, summary: 'Also serve the older HTTP+SSE transport at /sse.' }),
    'no-auth': Flags.boolean({
      ...HTTP,
      summary: 'Let in every program on this machine. Never put a tunnel before it.',
    }),
    tunnel: Flags.boolean({
      exclusive: ['http'],
      summary: 'Note the time of each call, for `doctor`. `bridge tunnel` sets this.',
    }),
    init: Flags.boolean({ summary: 'First write a config, if there is none.' }),
  };

  async run(): Promise<void> {
    await serve((await this.parse(Serve)).flags);
  }
}
