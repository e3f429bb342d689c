import { BridgeCommand } from '../cli/command.js';
import { formatFields } from '../cli/format.js';
import { type CodexHealth, codexHealth } from '../core/agents/codex/health.js';
import { proveSandbox } from '../core/agents/codex/proof.js';

export default class CodexDoctor extends BridgeCommand {
  static override summary = 'Check Codex and its workspaces, and prove that its sandbox starts.';
  static override examples = ['bridge codex-doctor'];

  async run(): Promise<CodexHealth & { sandbox: 'verified' }> {
    const { bridge } = await this.open(CodexDoctor);
    const health = await codexHealth(bridge);
    await proveSandbox(bridge);
    const report = { ...health, sandbox: 'verified' } as const;
    this.show(formatFields(report));
    return report;
  }
}
