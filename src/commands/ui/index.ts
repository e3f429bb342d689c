import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { port } from '../../cli/flags.js';
import { printNotice } from '../../cli/output.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { allowApprovalsCommand } from '../../core/base/config/owner-command.js';
import { newOwnerPassword, ownerPasswordStamp } from '../../owner/auth/password.js';
import { startWatchdog } from '../../owner/jobs/watchdog.js';
import { noPassword } from '../../owner/page/service.js';

export default class Ui extends BridgeCommand {
  static override summary = 'Serve a web page for approvals, diffs, undo and clients.';
  static override description = 'It listens on 127.0.0.1, behind the owner password, until Ctrl-C.';
  static override examples = ['bridge ui', 'bridge ui --port 9000'];
  static override flags = {
    port: Flags.integer({
      ...port,
      min: 0,
      summary: 'The port to listen on; 0 takes a free one. Default: ui.port, else 8770.',
    }),
  };

  async run(): Promise<object> {
    const { bridge, flags } = await this.open(Ui);
    const { origin, allow_approvals } = bridge.config.ui;
    if (ownerPasswordStamp(bridge) === undefined) showFirstPassword(bridge);
    const { startOwnerPage } = await import('../../owner/page/app.js');
    const { url } = await startOwnerPage(bridge, flags.port ?? bridge.config.ui.port);
    startWatchdog(bridge);
    const switchOn = allowApprovalsCommand(bridge.home);
    this.show(`Your page is at ${url}${origin ? `, and through your proxy at ${origin}` : ''}`);
    if (!allow_approvals) this.show(`Approving there is off. To switch it on: ${switchOn}`);
    return { url, origin: origin ?? null, allow_approvals };
  }
}

/** Makes the first password and prints it, but only on a terminal: a service's output would put it in a log. */
function showFirstPassword(bridge: Bridge): void {
  if (!process.stderr.isTTY) throw noPassword(bridge.home);
  printNotice(`Your owner password, shown only this once: ${newOwnerPassword(bridge)}`);
}
