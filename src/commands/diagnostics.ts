import { formatChecks } from '../cli/checks.js';
import { BridgeCommand } from '../cli/command.js';
import { formatFields } from '../cli/format.js';
import { readVersion } from '../cli/version.js';
import { type PublicReport, publicReport } from '../owner/doctor/diagnostics.js';
import type { Provenance } from '../release/provenance.js';

export default class Diagnostics extends BridgeCommand {
  static override summary = 'Print the facts for a bug report, with secrets, names and paths masked.';
  static override description = 'Exits 0 even when an agent is down. Read it before you post it.';
  static override examples = ['bridge diagnostics', 'bridge diagnostics --json'];

  async run(): Promise<PublicReport & { bridge: Provenance }> {
    const { bridge, flags } = await this.open(Diagnostics);
    const report = { bridge: await readVersion(flags), ...(await publicReport(bridge)) };
    const { checks, ...facts } = report;
    this.show(`${formatChecks(checks)}\n\n${formatFields(facts)}`);
    return report;
  }
}
