import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { attendTunnel, obtainKey } from '../../cli/tunnel.js';
import { PROTOCOLS } from '../../mcp/messages.js';
import { checkTunnelId, initTunnel, type TunnelProfile } from '../../owner/setup/tunnel/profile.js';

export default class TunnelInit extends BridgeCommand {
  static override summary = "Write tunnel-client's profile for a tunnel, then run it.";
  static override examples = ['bridge tunnel init tunnel_0123456789abcdef0123456789abcdef --no-run'];
  static override args = { id: requiredArg("The tunnel's id.") };

  static override flags = {
    force: Flags.boolean({ summary: 'Replace the profile if it exists.' }),
    protocol: Flags.option({ options: PROTOCOLS })({
      summary: '`legacy` leaves out MCP 2026-07-28, should ChatGPT have trouble with it. Default: auto.',
    }),
    run: Flags.boolean({ default: true, allowNo: true, summary: 'Run the tunnel afterwards. Never with --json.' }),
  };

  async run(): Promise<{ profile: TunnelProfile }> {
    const { bridge, args, flags } = await this.open(TunnelInit);
    const { home } = bridge;
    checkTunnelId(args.id);
    const key = await obtainKey(home);
    const profile = await initTunnel(home, args.id, key, flags);
    this.show(`Wrote ${profile.file}.`);
    if (flags.run && !this.jsonEnabled()) process.exitCode = await attendTunnel(home, key);
    return { profile };
  }
}
