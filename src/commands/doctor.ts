import { Flags } from '@oclif/core';
import { agrees } from '../cli/ask.js';
import { printChecks } from '../cli/checks.js';
import { BridgeCommand } from '../cli/command.js';
import { printNotice } from '../cli/output.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { applyRepairs, type DoctorReport, runDoctor } from '../owner/doctor/doctor.js';

export default class Doctor extends BridgeCommand {
  static override summary = 'Check the whole set-up, and say how to mend what is wrong.';
  static override description =
    'It ends with the worst that a client can do with this config. Exits 1 if a check fails. No model is called.';
  static override examples = ['bridge doctor', 'bridge doctor --fix'];

  static override flags = {
    fix: Flags.boolean({ summary: 'Show the safe repairs, and apply them once you agree.' }),
    yes: Flags.boolean({ char: 'y', dependsOn: ['fix'], summary: 'Apply them without asking.' }),
  };

  async run(): Promise<DoctorReport> {
    const { bridge, flags } = await this.open(Doctor);
    const found = await runDoctor(bridge);
    const report = flags.fix ? await this.repair(bridge, found, flags.yes) : found;
    if (!this.jsonEnabled()) printChecks(report.checks);
    if (!flags.fix && report.checks.some(({ repair }) => repair)) {
      this.show(`Some of this can be mended for you: ${ownerCommand(bridge.home, 'doctor', '--fix')}`);
    }
    if (report.worst_case) this.show(report.worst_case);
    if (!report.ok) process.exitCode = 1;
    return report;
  }

  private async repair(bridge: Bridge, found: DoctorReport, yes: boolean): Promise<DoctorReport> {
    const repairs = found.checks.flatMap(({ repair }) => (repair ? [`  ${repair.summary}`] : []));
    printNotice(repairs.length > 0 ? ['Repairs:', ...repairs].join('\n') : 'There is nothing that --fix can mend.');
    if (repairs.length === 0) return found;
    if (!(await agrees('Apply them?', { yes, json: this.jsonEnabled() }))) {
      printNotice('Nothing was changed. --yes applies them without asking.');
      return found;
    }
    const failed = await applyRepairs(found);
    const report = await runDoctor(bridge);
    return { ...report, ok: report.ok && failed.length === 0, checks: [...report.checks, ...failed] };
  }
}
