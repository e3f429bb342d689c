import { requiredArg } from '../../../cli/flags.js';
import { TrustCommand } from '../../../cli/trust-command.js';
import type { TrustList } from '../../../release/trust/store.js';

export default class ReleaseTrustRetire extends TrustCommand {
  static override summary = 'Stop trusting a key for new releases.';
  static override description =
    'What it signed earlier passes with a warning. For a stolen key that is too little: add its revocation, or remove it.';
  static override examples = ['bridge release trust retire FINGERPRINT'];

  static override args = { fingerprint: requiredArg('The key, in full.') };

  async run(): Promise<TrustList> {
    const { args, flags } = await this.parse(ReleaseTrustRetire);
    const store = await this.openStore(flags);
    return this.showKeys(await store.retire(args.fingerprint));
  }
}
