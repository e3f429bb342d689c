import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { optionalArg } from '../../cli/flags.js';
import { formatTable } from '../../cli/format.js';
import type { CheckReport } from '../../release/check/check.js';

export default class ReleaseCheck extends BridgeCommand {
  static override summary = 'Say whether a checkout of this project is fit to be tagged: PASS, WARN or BLOCKED.';
  static override description = 'It builds the checkout. It does not run the tests. BLOCKED exits with 1.';
  static override examples = ['bridge release check', 'bridge release check v1.2.0 --json'];

  static override args = { tag: optionalArg("The tag that you mean to make. Default: package.json's.") };

  static override flags = { repo: Flags.string({ default: '.', helpValue: 'DIR', summary: 'The checkout.' }) };

  async run(): Promise<CheckReport> {
    const { args, flags } = await this.parse(ReleaseCheck);
    const { checkRelease } = await import('../../release/check/check.js');
    const report = await checkRelease({ repo: flags.repo, tag: args.tag });
    const table = formatTable(report.checks.map(({ status, name, detail }) => [status, name, detail]));
    this.show(`${table}\n\n${report.status}: ${report.tag} ${report.ok ? 'can' : 'must not'} be tagged.`);
    if (!report.ok) process.exitCode = 1;
    return report;
  }
}
