import { requiredArg } from '../../../cli/flags.js';
import { TrustCommand } from '../../../cli/trust-command.js';
import type { TrustList } from '../../../release/trust/store.js';

export default class ReleaseTrustRemove extends TrustCommand {
  static override summary = 'Forget a key, for old releases too.';
  static override examples = ['bridge release trust remove FINGERPRINT'];

  static override args = { fingerprint: requiredArg('The key, in full.') };

  async run(): Promise<TrustList> {
    const { args, flags } = await this.parse(ReleaseTrustRemove);
    const store = await this.openStore(flags);
    return this.showKeys(await store.remove(args.fingerprint));
  }
}
