import { Flags } from '@oclif/core';
import { confirm } from '../cli/ask.js';
import { BridgeCommand } from '../cli/command.js';
import { consentFlags } from '../cli/flags.js';
import { applyRemovals, planUninstall } from '../owner/setup/install/uninstall.js';

export default class Uninstall extends BridgeCommand {
  static override summary = 'Take back what install, connect and the service commands added.';
  static override description = 'Settings and job history stay, unless you add --purge.';
  static override examples = ['bridge uninstall', 'bridge uninstall --purge --yes'];

  static override flags = {
    purge: Flags.boolean({ summary: 'Also delete the settings, job history, keys and backups.' }),
    ...consentFlags,
  };

  async run(): Promise<{ ok: boolean; steps: string[]; applied: boolean; notes: string[] }> {
    const { bridge, flags } = await this.open(Uninstall);
    const plan = await planUninstall(bridge, flags.purge);
    const steps = plan.map(({ summary }) => summary);
    this.show(steps.join('\n') || 'There is nothing to take back.');
    const applied = steps.length > 0 && !flags['dry-run'] && (await confirm('Go ahead?', flags));
    if (!applied) return { ok: true, steps, applied, notes: [] };

    const { ok, notes } = await applyRemovals(plan);
    if (!flags.purge) notes.push(`Your settings and job history stay in ${bridge.home.root}.`);
    const last = ok
      ? 'Done. To remove the program too: npm uninstall -g hermes-bridge, or delete its clone.'
      : 'Mend what failed, and run this again.';
    this.show(['', ...notes, last].join('\n'));
    if (!ok) process.exitCode = 1;
    return { ok, steps, applied, notes };
  }
}
