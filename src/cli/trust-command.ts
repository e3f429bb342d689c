import { Flags } from '@oclif/core';
import { locateHome } from '../core/base/home.js';
import type { TrustList, TrustStore } from '../release/trust/store.js';
import { BridgeCommand } from './command.js';
import { formatTable } from './format.js';

/** What the `release trust` commands share: which list they work on, and showing it afterwards. */
export abstract class TrustCommand extends BridgeCommand {
  static override baseFlags = {
    ...BridgeCommand.baseFlags,
    manifest: Flags.boolean({
      summary: 'Use manifests/release-signers.json of the checkout in the current folder, in place of the home.',
    }),
  };

  protected async openStore(flags: { home?: string; manifest: boolean }): Promise<TrustStore> {
    const { TrustStore } = await import('../release/trust/store.js');
    return flags.manifest ? TrustStore.inCheckout('.') : TrustStore.inHome(locateHome(flags.home));
  }

  protected showKeys(list: TrustList): TrustList {
    const rows = list.keys.map((key) => [
      key.fingerprint,
      key.status,
      key.expires_at?.slice(0, 10) ?? 'never',
      key.source,
      key.name,
    ]);
    this.show(
      rows.length > 0
        ? formatTable([['FINGERPRINT', 'STATUS', 'EXPIRES', 'FROM', 'NAME'], ...rows])
        : 'No key is trusted. Add one with `bridge release trust add FILE --fingerprint FPR`.',
    );
    return list;
  }
}
