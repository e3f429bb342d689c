import { existsSync } from 'node:fs';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now, toIsoTime } from '../../../core/base/clock.js';
import { Database } from '../../../core/base/store/database.js';
import { type Fault, isFinal, type Result, type Snapshot } from '../common/contract.js';
import { gatewayFile } from '../common/files.js';
import { Keyring, type Sealed } from '../common/keyring.js';
import { Pulse } from '../common/pulse.js';
import { type Entry, type Facts, factsOf } from './entry.js';
import { INBOX_MIGRATIONS } from './inbox-schema.js';

/** The laptop's database of its operations. Only the daemon opens it. */
export class Inbox {
  readonly db: Database;
  readonly changes = new Pulse();
  private readonly keyring: Keyring;

  constructor(private readonly bridge: Bridge) {
    this.db = Database.openFile(gatewayFile(bridge.home, 'inbox.sqlite3'), INBOX_MIGRATIONS);
    this.keyring = new Keyring(gatewayFile(bridge.home, 'client.keys'));
    const inUse = this.db.all<Sealed>('SELECT DISTINCT key_id FROM payloads').map(({ key_id }) => key_id);
    if (inUse.length === 0 && !existsSync(this.keyring.file)) this.keyring.addKey();
    this.keyring.verifyHolds(inUse);
  }

  /** `clause` is SQL written by us; values go in `params`. */
  select(clause: string, ...params: unknown[]): Entry[] {
    return this.db.all<Entry>(`SELECT * FROM entries WHERE ${clause}`, ...params);
  }

  find(id: string): Entry | undefined {
    return this.select('id = ?', id)[0];
  }

  /** The entries that the broker has, and whose state may still change. */
  awaited(): Entry[] {
    return this.select("state IN ('accepted', 'running', 'outcome_unknown')");
  }

  countUnderWay(): number {
    return this.db.count("SELECT count(*) FROM entries WHERE state IN ('queued', 'accepted', 'running')");
  }

  update(id: string, patch: Partial<Entry>): void {
    const assignments = Object.keys(patch).map((column) => `${column} = @${column}`);
    this.db.run(`UPDATE entries SET ${assignments.join(', ')} WHERE id = @id`, { ...patch, id });
    this.changes.fire();
  }

  get cursor(): number {
    return this.db.count('SELECT cursor FROM stream');
  }

  /** Stores snapshots and the new cursor in one transaction. Snapshots may arrive twice, or out of order. */
  apply(snapshots: Snapshot[], cursor?: number): void {
    this.db.transaction(() => {
      for (const snapshot of snapshots) this.applyOne(snapshot);
      if (cursor !== undefined) this.db.run('UPDATE stream SET cursor = ?', cursor);
    });
  }

  /** Sets an outcome that the laptop has found out by itself, without a snapshot from the broker. */
  conclude(id: string, patch: Pick<Entry, 'state' | 'submission'>, error: Fault | null): void {
    const entry = this.find(id);
    if (!entry || isFinal(entry.state)) return;
    const facts: Facts = { ...factsOf(entry), error, awaiting_approval: false, approval_url: undefined };
    this.db.transaction(() => {
      this.update(id, { ...patch, facts: JSON.stringify(facts), finished: isFinal(patch.state) ? now() : null });
      this.db.run('DELETE FROM payloads WHERE label = ?', `prompt ${id}`);
    });
  }

  /** If the pairing has changed, marks sent work as lost: under a new pairing, resending it could run it twice. */
  usePairing(identity: string): void {
    if (this.db.count('SELECT count(*) FROM stream WHERE pairing = ?', identity) > 0) return;
    this.db.transaction(() => {
      this.db.run('UPDATE stream SET pairing = ?, cursor = 0', identity);
      for (const { id } of [...this.select("state = 'queued' AND submission = 'sending'"), ...this.awaited()]) {
        this.markLost(id);
      }
    });
  }

  markLost(id: string): void {
    const message = 'The broker that this laptop is paired with has no record of it. It may or may not have run.';
    this.conclude(id, { state: 'outcome_unknown', submission: 'acknowledged' }, { code: OPERATION_LOST, message });
  }

  putPayload(kind: 'prompt' | 'result', id: string, text: string, expires: number | null): void {
    const label = `${kind} ${id}`;
    const { key_id, sealed } = this.keyring.seal(label, Buffer.from(text));
    this.db.run('INSERT INTO payloads VALUES (?, ?, ?, ?)', label, key_id, expires, sealed);
  }

  readPayload(kind: 'prompt' | 'result', id: string): string | undefined {
    const label = `${kind} ${id}`;
    const sql = 'SELECT * FROM payloads WHERE label = ? AND (expires IS NULL OR expires > ?)';
    const row = this.db.get<Sealed>(sql, label, now());
    return row && this.keyring.open(label, row).toString();
  }

  readResult(id: string): Result | null {
    return JSON.parse(this.readPayload('result', id) ?? 'null');
  }

  expire(): void {
    for (const table of ['payloads', 'uploads']) this.db.run(`DELETE FROM ${table} WHERE expires <= ?`, now());
  }

  private applyOne({ operation_id: id, flow_id: _flow, state, result, ...facts }: Snapshot): void {
    const entry = this.find(id);
    if (!entry) return;
    const known = factsOf(entry);
    if (isFinal(entry.state)) {
      const differs = state !== entry.state || (known.result_id ?? facts.result_id) !== facts.result_id;
      if (isFinal(state) && differs) this.update(id, { conflict: 1 });
      return;
    }
    const fromBroker = entry.state !== 'queued' && known.error?.code !== OPERATION_LOST;
    if (fromBroker && Date.parse(facts.updated_at) < Date.parse(known.updated_at)) return;
    const ended = isFinal(state) ? ({ finished: now(), receipt_due: 'stored' } as const) : {};
    this.update(id, { state, facts: JSON.stringify(facts), submission: 'acknowledged', ...ended });
    this.db.run('DELETE FROM payloads WHERE label = ?', `prompt ${id}`);
    const expires = now() + this.bridge.config.gateway.client.result_ttl_seconds;
    if (result && isFinal(state)) this.putPayload('result', id, JSON.stringify(result), expires);
  }
}

export const OPERATION_LOST = 'operation_lost';

export function firstFacts(): Facts {
  const time = toIsoTime(now());
  const nothing = { result_id: null, error: null, remote_task_id: null };
  return { ...nothing, awaiting_approval: false, warnings: [], created_at: time, updated_at: time };
}
