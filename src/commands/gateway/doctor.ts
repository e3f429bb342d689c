import { printChecks } from '../../cli/checks.js';
import { BridgeCommand } from '../../cli/command.js';
import type { Check } from '../../core/base/check.js';
import { noneFailed } from '../../core/base/check.js';
import { BridgeError } from '../../core/base/errors.js';
import { gatewayChecks } from '../../toolsets/gateway/checks.js';

export default class GatewayDoctor extends BridgeCommand {
  static override summary = 'Check SSH, TLS, the broker, its peer policy and late delivery, without submitting.';
  static override examples = ['bridge gateway doctor'];

  async run(): Promise<{ ok: boolean; checks: Check[] }> {
    const { bridge } = await this.open(GatewayDoctor);
    const checks = await gatewayChecks(bridge);
    if (checks.length === 0) {
      const action = 'Run `bridge gateway init` on the server, then `bridge gateway join` on the laptop.';
      throw new BridgeError('not_configured', 'The gateway is not set up here.', action);
    }
    if (!this.jsonEnabled()) printChecks(checks);
    const ok = noneFailed(checks);
    if (!ok) process.exitCode = 1;
    return { ok, checks };
  }
}
