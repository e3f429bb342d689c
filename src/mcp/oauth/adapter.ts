import { type Adapter, type AdapterPayload, errors } from 'oidc-provider';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';
import { consumeItem, deleteItem, findItem, saveItem } from '../../owner/auth/stored-items.js';
import { endGrant } from './grants.js';
import { sortNamelessItems } from './nameless.js';

/** Storage for one kind of oidc-provider object, such as clients or refresh tokens. */
export class ItemAdapter implements Adapter {
  constructor(
    private readonly runtime: Runtime,
    private readonly settings: OAuthSettings,
    private readonly kind: string,
  ) {}

  async upsert(id: string, { jti: _id, ...payload }: AdapterPayload, seconds: number): Promise<void> {
    // Browser sessions are never stored, so the owner must type the password for every consent.
    if (this.kind === 'Session') return;
    const grantId = this.kind === 'Grant' ? id : payload.grantId;
    saveItem(this.runtime, { kind: this.kind, id, payload, seconds, grantId });
  }

  async find(id: string): Promise<AdapterPayload | undefined> {
    if (this.kind === 'Client' && !this.settings.public_clients) return undefined;
    sortNamelessItems(this.runtime);
    const stored = findItem(this.runtime, this.kind, id);
    if (!stored || this.kind === 'Client') return stored?.payload;
    const grace = this.kind === 'RefreshToken' ? this.settings.refresh_grace_seconds : 0;
    const spent = stored.consumed !== null && (grace === 0 || stored.consumed + grace <= now());
    return { ...stored.payload, jti: id, ...(spent && { consumed: stored.consumed }) };
  }

  /** Two servers that share a home may both see an authorization code as unused. Only one can consume it. */
  async consume(id: string): Promise<void> {
    const first = consumeItem(this.runtime, this.kind, id);
    if (!first && this.kind === 'AuthorizationCode') throw new errors.InvalidGrant('the code was already used');
  }

  async destroy(id: string): Promise<void> {
    // An answered consent request stays until it expires, so that Back or a repeated tap can be told what happened.
    if (this.kind === 'Interaction' && findItem(this.runtime, this.kind, id)?.payload.result) return;
    deleteItem(this.runtime, this.kind, id);
  }

  async revokeByGrantId(grantId: string): Promise<void> {
    endGrant(this.runtime, grantId);
  }

  /** Only sessions have a uid, and only the device flow has user codes. */
  async findByUid(): Promise<undefined> {}
  async findByUserCode(): Promise<undefined> {}
}
