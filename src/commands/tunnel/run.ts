import { BridgeCommand } from '../../cli/command.js';
import { attendTunnel, obtainKey } from '../../cli/tunnel.js';
import { requireProfile } from '../../owner/setup/tunnel/profile.js';

export default class TunnelRun extends BridgeCommand {
  static override summary = 'Check the tunnel, then run it until Ctrl-C. Running jobs go on.';
  static override examples = ['bridge tunnel run'];

  async run(): Promise<{ exit_code: number }> {
    const { home } = (await this.open(TunnelRun)).bridge;
    requireProfile(home);
    const exitCode = await attendTunnel(home, await obtainKey(home));
    process.exitCode = exitCode;
    return { exit_code: exitCode };
  }
}
