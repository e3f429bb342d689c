import { Flags } from '@oclif/core';
import { repeatable, requiredArg } from '../../../cli/flags.js';
import { TrustCommand } from '../../../cli/trust-command.js';
import type { TrustList } from '../../../release/trust/store.js';

export default class ReleaseTrustAdd extends TrustCommand {
  static override summary = 'Trust a key to sign releases.';
  static override description = 'Add a key again to bring in its renewal, new subkeys or revocation.';
  static override examples = ['bridge release trust add maintainer.asc --fingerprint FINGERPRINT'];

  static override args = { file: requiredArg('OpenPGP or SSH public keys, or an allowed-signers file.') };

  static override flags = {
    fingerprint: Flags.string({
      ...repeatable,
      helpValue: 'FPR',
      summary: 'The key to take from the file, as confirmed through another channel.',
    }),
  };

  async run(): Promise<TrustList> {
    const { args, flags } = await this.parse(ReleaseTrustAdd);
    const store = await this.openStore(flags);
    return this.showKeys(await store.add(args.file, flags.fingerprint ?? []));
  }
}
