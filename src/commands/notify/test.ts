import { printChecks } from '../../cli/checks.js';
import { BridgeCommand } from '../../cli/command.js';
import { type Check, noneFailed } from '../../core/base/check.js';
import { tryNotices } from '../../owner/setup/notices.js';

export default class NotifyTest extends BridgeCommand {
  static override summary = 'Send a test notice to notify.url and notify.command.';
  static override description = 'It exits 1 if either fails.';
  static override examples = ['bridge notify test'];

  async run(): Promise<{ ok: boolean; checks: Check[] }> {
    const { bridge } = await this.open(NotifyTest);
    const checks = await tryNotices(bridge);
    if (!this.jsonEnabled()) printChecks(checks);
    if (!bridge.config.ui.origin) this.show('Notices have no link to your page, since ui.origin is not set.');
    const ok = noneFailed(checks);
    if (!ok) process.exitCode = 1;
    return { ok, checks };
  }
}
