import { randomBytes } from 'node:crypto';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { steadyNow } from '../../core/base/clock.js';
import { digest } from '../auth/digest.js';
import { ownerPasswordStamp } from '../auth/password.js';

const MAX_SESSIONS = 100;

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** Sessions are kept only in memory, so that a job with access to the home can neither steal nor forge one. */
export class Sessions {
  private readonly open = new Map<string, { began: number; password: string | undefined }>();

  constructor(private readonly bridge: Bridge) {}

  begin(): string {
    const secret = newSecret();
    this.open.set(digest(secret), { began: steadyNow(), password: ownerPasswordStamp(this.bridge) });
    const [oldest] = this.open.keys();
    if (oldest && this.open.size > MAX_SESSIONS) this.open.delete(oldest);
    return secret;
  }

  /** A new password ends every session. */
  has(secret: string): boolean {
    const session = this.open.get(digest(secret));
    if (!session || session.password !== ownerPasswordStamp(this.bridge)) return false;
    return steadyNow() < session.began + this.lifeSeconds;
  }

  end(secret: string): void {
    this.open.delete(digest(secret));
  }

  get lifeSeconds(): number {
    return this.bridge.config.ui.session_hours * 3600;
  }
}
