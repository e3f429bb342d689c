import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { repeatable, requiredArg } from '../../cli/flags.js';
import { printError } from '../../cli/output.js';
import { verifyFlags } from '../../cli/verify-flags.js';
import { errorFromFacts } from '../../core/base/errors.js';
import { locateHome } from '../../core/base/home.js';
import { formatReport } from '../../release/verify/report-text.js';
import type { ReleaseReport } from '../../release/verify/verify.js';

export default class ReleaseVerify extends BridgeCommand {
  static override summary = 'Prove that a tag and its downloads come from a key that you trust.';
  static override description =
    `Works for any git project whose tags are signed with OpenPGP or SSH. It needs no gpg and no network, extracts nothing, and runs nothing from the release unless you ask for --rebuild.

Exit codes: 0 verified, 2 usage error, 3 broken evidence, 4 untrusted signer.`;

  static override examples = [
    'bridge release verify v1.2.0 --repo clone --assets downloads --key maintainer.asc --fingerprint FINGERPRINT',
    'bridge release verify v1.2.0 --repo clone --assets downloads --threshold 2 --strict',
    "bridge release verify v1.2.0 --repo clone --assets downloads --allow-extra configure --allow-extra '**/Makefile.in'",
    'bridge release verify v1.2.0',
  ];

  static override args = { tag: requiredArg('The release tag.') };

  static override flags = {
    ...verifyFlags,
    assets: Flags.string({
      helpValue: 'DIR',
      summary: 'The downloads, with their checksums and signatures. Without it, only the tag is checked.',
    }),
    built: Flags.string({
      ...repeatable,
      dependsOn: ['assets'],
      helpValue: 'NAME',
      summary: 'An archive that is not source, whatever it looks like. It needs a signature or signed checksums.',
    }),
    'allow-extra': Flags.string({
      ...repeatable,
      dependsOn: ['assets'],
      helpValue: 'GLOB',
      summary: 'Accept, with a warning, these files that a signed source archive has and the tree lacks.',
    }),
    'allow-missing': Flags.string({
      ...repeatable,
      dependsOn: ['assets'],
      helpValue: 'GLOB',
      summary: 'Accept, with a warning, that a signed source archive lacks these files of the tree.',
    }),
  };

  async run(): Promise<ReleaseReport> {
    const { args, flags } = await this.parse(ReleaseVerify);
    const { verifyRelease } = await import('../../release/verify/verify.js');
    const pins = { keyFiles: flags.key, fingerprints: flags.fingerprint };
    const allowances = { allowExtra: flags['allow-extra'], allowMissing: flags['allow-missing'] };
    const report = await verifyRelease({
      ...flags,
      ...pins,
      ...allowances,
      tag: args.tag,
      home: locateHome(flags.home),
    });
    this.show(formatReport(report));
    if (report.error) printError(errorFromFacts(report.error), false);
    return report;
  }
}
