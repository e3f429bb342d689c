// The owner password is always generated, with 100 random bits, so nobody can guess it. That lets us do without a
// global lockout, which a stranger could trigger: behind a proxy, the owner and strangers share one address.
import { randomInt } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { RateLimit } from '../../core/os/http/rate-limit.js';
import { digest, sameDigest } from './digest.js';

/** Without the letters that look like digits. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const GROUPS = 4;
const GROUP_LENGTH = 5;

const TRIES_PER_FORM = 5;
const WINDOW_SECONDS = 900;
const PROMPT_REFUSALS = 20;
const SLOW_REFUSAL_MS = 2000;

/** Replaces any earlier password. Only its hash is kept, so the caller shows it once. */
export function newOwnerPassword({ db, audit }: Runtime): string {
  const group = (): string => Array.from({ length: GROUP_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  const password = Array.from({ length: GROUPS }, group).join('-');
  db.run('INSERT OR REPLACE INTO auth_password VALUES (1, ?)', hashOf(password));
  audit.record({ component: 'auth', action: 'set_password', subject: 'owner', outcome: 'ok' });
  return password;
}

/** The password's hash, or undefined if none is set. A session keeps it, to notice a change of password. */
export function ownerPasswordStamp({ db }: Runtime): string | undefined {
  return db.get<{ hash: string }>('SELECT hash FROM auth_password')?.hash;
}

/** Checks passwords for one listener. */
export class PasswordGate {
  private readonly tries = new RateLimit(TRIES_PER_FORM, WINDOW_SECONDS);
  private readonly refusals = new RateLimit(PROMPT_REFUSALS, WINDOW_SECONDS);

  constructor(private readonly runtime: Runtime) {}

  /** Tries are limited for each `form`, an id that only one browser holds. A flood never slows the right password. */
  async check(typed: string, form: string): Promise<'right' | 'wrong' | 'throttled'> {
    if (this.tries.take(digest(form)) > 0) return 'throttled';
    const stored = ownerPasswordStamp(this.runtime);
    if (stored !== undefined && sameDigest(stored, hashOf(typed))) return 'right';
    // Past a limit, refusals are delayed and not audited, so that a flood cannot fill the audit log.
    if (this.refusals.take('all') > 0) await delay(SLOW_REFUSAL_MS);
    else this.runtime.audit.record({ component: 'auth', action: 'password', subject: 'owner', outcome: 'refused' });
    return 'wrong';
  }
}

/** Ignores case, spaces and dashes, since the password is often typed on a phone. */
function hashOf(password: string): string {
  return digest(password.toLowerCase().replace(/[\s-]/g, ''));
}
