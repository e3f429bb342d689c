import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { stopSignal } from '../../cli/gateway.js';
import { printNotice } from '../../cli/output.js';
import { runDaemon } from '../../toolsets/gateway/client/daemon.js';
import { stopDaemon } from '../../toolsets/gateway/client/remote.js';

export default class GatewayClient extends BridgeCommand {
  static override summary = 'On the laptop: run the daemon that holds the inbox and the link.';
  static override description = 'The gateway tools start it by themselves, so this is needed only to watch or stop it.';
  static override examples = ['bridge gateway client', 'bridge gateway client --stop'];

  static override flags = {
    stop: Flags.boolean({ summary: 'Stop the daemon that is running. Nothing is lost.' }),
    'leave-when-idle': Flags.boolean({ exclusive: ['stop'], summary: 'Exit after ten minutes with nothing to do.' }),
  };

  async run(): Promise<{ stopped: boolean }> {
    const { bridge, flags } = await this.open(GatewayClient);
    if (flags.stop) {
      const stopped = await stopDaemon(bridge);
      this.show(stopped ? 'The daemon has stopped.' : 'No daemon is running.');
      return { stopped };
    }
    await runDaemon(bridge, { stop: stopSignal(), leaveWhenIdle: flags['leave-when-idle'], log: printNotice });
    return { stopped: true };
  }
}
