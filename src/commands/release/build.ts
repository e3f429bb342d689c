import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { printNotice, printWarning } from '../../cli/output.js';
import type { BuildResult } from '../../release/build/build.js';

export default class ReleaseBuild extends BridgeCommand {
  static override summary = "Make this project's package, source archives and SHA256SUMS from a tag.";
  static override description =
    "The same tag gives the same bytes, whatever the working tree, folder, time zone or umask. It runs the tag's build script, so verify a tag that is not yours first.";

  static override examples = [
    'bridge release build v1.2.0 --out ../v1.2.0 --sign',
    'bridge release build v1.2.0 --repo clone --out rebuilt',
  ];

  static override args = { tag: requiredArg('The release tag.') };

  static override flags = {
    out: Flags.string({ required: true, helpValue: 'DIR', summary: 'A new or empty folder for the files.' }),
    repo: Flags.string({ default: '.', helpValue: 'DIR', summary: 'A clone that has the tag.' }),
    sign: Flags.boolean({ summary: 'Sign SHA256SUMS with gpg.' }),
    'signing-key': Flags.string({
      dependsOn: ['sign'],
      helpValue: 'KEY',
      summary: "The gpg key. Default: git's user.signingkey, else gpg's own default.",
    }),
  };

  async run(): Promise<BuildResult> {
    const { args, flags } = await this.parse(ReleaseBuild);
    const { buildRelease, formatSums } = await import('../../release/build/build.js');
    const result = await buildRelease({ ...flags, ...args, signingKey: flags['signing-key'], onProgress: printNotice });
    for (const warning of result.warnings) printWarning(warning);
    const sums = result.signed ? 'signed' : 'unsigned';
    this.show(`${formatSums(result.assets)}\n${result.tag} is in ${result.out}, with ${sums} checksums.`);
    return result;
  }
}
