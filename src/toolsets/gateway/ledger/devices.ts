import { randomBytes } from 'node:crypto';
import { now } from '../../../core/base/clock.js';
import { BridgeError } from '../../../core/base/errors.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { Refusal } from '../common/contract.js';
import type { Ledger } from './ledger.js';
import type { Device } from './schema.js';
import { unfinishedOperations } from './snapshots.js';
import { requestCancel } from './transitions.js';

export function checkDeviceName(name: string): void {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u.test(name)) return;
  const action = 'Use up to 64 letters, digits, dots, _ or -, starting with a letter or digit.';
  throw new BridgeError('invalid_argument', "The device's name is malformed.", action);
}

/** Returns a new token, and stores only its hash. Adding a revoked device again gives it its old data back. */
export async function addDevice({ db }: Ledger, name: string): Promise<string> {
  checkDeviceName(name);
  const token = randomBytes(32).toString('base64url');
  const paired = { token_hash: sha256(token), created: now(), revoked: null };
  const added = await db
    .insertInto('devices')
    .values({ name, last_event: 0, expired_through: 0, ...paired })
    .onConflict((conflict) => conflict.column('name').doUpdateSet(paired).where('devices.revoked', 'is not', null))
    .returning('name')
    .executeTakeFirst();
  if (added) return token;
  const action = `Choose another name, or first run \`bridge gateway devices revoke ${name}\`.`;
  throw new BridgeError('conflict', `A device named ${name} is already paired.`, action);
}

export function listDevices({ db }: Ledger): Promise<Device[]> {
  return db.selectFrom('devices').selectAll().orderBy('name').execute();
}

/** Also cancels the device's unfinished work, since the device is no longer trusted. */
export async function revokeDevice(ledger: Ledger, name: string): Promise<void> {
  const revoke = ledger.db.updateTable('devices').set({ revoked: now() }).where('name', '=', name);
  if (!(await revoke.returning('name').executeTakeFirst())) {
    throw new BridgeError('not_found', `There is no device named ${name}.`, 'See `bridge gateway devices`.');
  }
  for (const operation of await unfinishedOperations(ledger)) {
    if (operation.device === name) await requestCancel(ledger, operation);
  }
}

/** The name of the token's device. Only digests are compared, so timing tells nothing about a token. */
export async function authenticate({ db }: Ledger, token: string): Promise<string> {
  const query = db.selectFrom('devices').select('name').where('token_hash', '=', sha256(token));
  const device = await query.where('revoked', 'is', null).executeTakeFirst();
  if (!device) throw new Refusal('unauthorized', "The broker does not know this device's token, or has revoked it.");
  return device.name;
}
