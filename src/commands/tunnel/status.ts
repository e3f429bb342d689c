import { BridgeCommand } from '../../cli/command.js';
import { formatTable } from '../../cli/format.js';
import { printWarning } from '../../cli/output.js';
import { obtainKey } from '../../cli/tunnel.js';
import { formatTime } from '../../core/base/text/units.js';
import { Service } from '../../core/os/service/service.js';
import { lastTunnelCall } from '../../owner/setup/tunnel/last-call.js';
import { requireProfile } from '../../owner/setup/tunnel/profile.js';
import { runningTunnel } from '../../owner/setup/tunnel/running.js';
import { examineTunnel, TUNNEL_SERVICE } from '../../owner/setup/tunnel/tunnel.js';
import { tunnelWarnings } from '../../owner/setup/tunnel/warnings.js';

type TunnelStatus = {
  ok: boolean;
  output: string;
  profile: string;
  pid: number | null;
  last_call: number | null;
  warnings: string[];
};

export default class TunnelStatusCommand extends BridgeCommand {
  static override summary = 'Check the tunnel, and say when it last served a call.';
  static override examples = ['bridge tunnel status'];

  async run(): Promise<TunnelStatus> {
    const { home } = (await this.open(TunnelStatusCommand)).bridge;
    const profile = requireProfile(home).file;
    const { ok, output } = await examineTunnel(home, await obtainKey(home));
    const pid = runningTunnel(home) ?? null;
    const lastCall = lastTunnelCall(home) ?? null;
    const facts = formatTable([
      ['Profile', profile],
      ['Running', pid ? `yes, as process ${pid}` : 'no'],
      ['Last call', lastCall ? formatTime(lastCall) : 'never'],
    ]);
    this.show(`${output}\n\n${facts}`);
    const problems = [...tunnelWarnings(home), new Service(home, TUNNEL_SERVICE).outdated() ?? []].flat();
    const warnings = problems.map(({ detail, fix }) => `${detail} Run: ${fix}`);
    for (const warning of warnings) printWarning(warning);
    if (!ok) process.exitCode = 1;
    return { ok, output, profile, pid, last_call: lastCall, warnings };
  }
}
