import { Flags } from '@oclif/core';
import { BridgeCommand } from '../cli/command.js';
import { optionalArg } from '../cli/flags.js';
import { printNotice, printWarning } from '../cli/output.js';
import { verifyFlags } from '../cli/verify-flags.js';
import { BridgeError } from '../core/base/errors.js';
import { type Home, locateHome } from '../core/base/home.js';
import { Service } from '../core/os/service/service.js';
import type { Switch } from '../release/upgrade/upgrade.js';
import { formatReport } from '../release/verify/report-text.js';

export default class Upgrade extends BridgeCommand {
  static override summary = 'Verify a downloaded release and switch to it, or switch back.';
  static override description =
    'It installs the release beside the running version, tries it on a copy of your data, makes a backup, and only then switches. Launch lines need no edit, and running jobs finish.';

  static override examples = [
    'bridge upgrade v1.2.0 --repo clone --assets downloads',
    'bridge upgrade v1.2.0 --repo clone --assets downloads --key maintainer.asc --fingerprint FINGERPRINT',
    'bridge upgrade --rollback',
  ];

  static override args = { tag: optionalArg('The release tag.') };

  static override flags = {
    ...verifyFlags,
    assets: Flags.string({ helpValue: 'DIR', summary: "The release's downloads and SHA256SUMS." }),
    'allow-older': Flags.boolean({ dependsOn: ['assets'], summary: 'Accept a version older than the running one.' }),
    rollback: Flags.boolean({
      exclusive: ['assets'],
      summary: 'Go back to the code from before the last upgrade, and keep the data.',
    }),
  };

  async run(): Promise<Switch> {
    const { args, flags } = await this.parse(Upgrade);
    const { rollBack, upgrade } = await import('../release/upgrade/upgrade.js');
    const home = locateHome(flags.home);
    if (flags.rollback && !args.tag) return this.showSwitch(home, await rollBack(home));
    if (!args.tag || !flags.assets) {
      throw new BridgeError('usage', 'Give a tag and --assets, or --rollback alone.', 'See `bridge upgrade --help`.');
    }

    const pins = { keyFiles: flags.key, fingerprints: flags.fingerprint };
    const release = { tag: args.tag, assets: flags.assets, allowOlder: flags['allow-older'] };
    const result = await upgrade({ ...flags, ...pins, ...release, home, onProgress: printNotice });
    this.show(`${formatReport(result.verification)}\n`);
    return this.showSwitch(home, result);
  }

  private showSwitch(home: Home, result: Switch): Switch {
    const { switched, from, to, backup, warnings } = result;
    for (const warning of warnings) printWarning(warning);
    if (backup) this.show(`Config and state are backed up in ${backup}.`);
    const restart = 'Servers that are running keep their code: restart your clients and services.';
    this.show(switched ? `Switched from ${from} to ${to}. ${restart}` : `Version ${to} is running already.`);
    const units = switched ? Service.installedFor(home).map(({ unit }) => unit) : [];
    if (units.length > 0) this.show(`To restart the services: systemctl --user try-restart ${units.join(' ')}`);
    return result;
  }
}
