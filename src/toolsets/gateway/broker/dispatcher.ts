// Hands waiting operations to Hermes: in order, one at a time in each flow (conversation), and never twice.
import { setTimeout as sleep } from 'node:timers/promises';
import { now, steadyMs, steadyNow } from '../../../core/base/clock.js';
import { backoffMs } from '../common/backoff.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Operation } from '../ledger/schema.js';
import { isFlowAtLimit, unfinishedOperations } from '../ledger/snapshots.js';
import { settle } from '../ledger/transitions.js';
import { expire } from '../ledger/upkeep.js';
import { Attempt, PAYLOAD_EXPIRED } from './attempt.js';
import { type Peer, unknown } from './peer.js';

/** How often the ledger is polled for changes by the owner's commands, which run in other processes. */
const LOOK_AGAIN_MS = 1000;
const RECHECK_UNKNOWN_SECONDS = 10;
const EXPIRE_EVERY_SECONDS = 60;
const DRAIN_MS = 5000;

const CUT_OFF = unknown('restart_unknown', 'The broker stopped while it was handing this to Hermes.');

export class Dispatcher {
  private readonly attempts = new Map<string, Attempt>();
  /** When Hermes was last asked about each unknown operation. */
  private rechecked = new Map<string, number>();
  private outage?: { failures: number; retryAt: number };
  private expiredAt = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly peer: Peer,
    private readonly stop: AbortSignal,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Dispatches until `stop`. Then it waits briefly until the next broker could resume every running operation. */
  async run(): Promise<void> {
    const { stop } = this;
    while (!stop.aborted) {
      const seen = this.ledger.changes.count;
      await this.look().catch(this.onError);
      await this.ledger.changes.after(seen, LOOK_AGAIN_MS, stop);
    }
    const giveUpAt = steadyMs() + DRAIN_MS;
    do await sleep(20);
    while ([...this.attempts.values()].some(({ exposed }) => exposed) && steadyMs() < giveUpAt);
  }

  private async look(): Promise<void> {
    const { ledger, stop } = this;
    // Copy before the query: an attempt that ends during it leaves a stale row, which must still count as busy.
    const busy = new Map(this.attempts);
    const operations = await unfinishedOperations(ledger);
    for (const operation of operations) {
      const attempt = busy.get(keyOf(operation));
      if (attempt && operation.cancel_requested) attempt.cancel();
      if (!attempt && operation.state !== 'accepted') await this.takeUp(operation);
    }
    const waiting = operations.filter((operation) => operation.state === 'accepted' && !busy.has(keyOf(operation)));
    for (const operation of waiting) {
      const expired = operation.created + ledger.settings.payload_ttl_seconds <= now();
      if (expired) await settle(ledger, operation, PAYLOAD_EXPIRED);
    }
    // Asking after an unknown outcome can wait long for Hermes's rate limit, and must not keep new work out meanwhile.
    const unknowns = new Set(operations.filter(({ state }) => state === 'outcome_unknown').map(keyOf));
    for (const operation of firstOfEachFlow(operations).filter((first) => waiting.includes(first))) {
      const working = [...this.attempts.keys()].filter((key) => !unknowns.has(key)).length;
      if (working >= ledger.settings.concurrency) break;
      if (await isFlowAtLimit(ledger, operation)) continue;
      if (!(await this.peerIsUp()) || stop.aborted) break;
      this.start(operation, async (attempt) => this.noteOutcome(await attempt.send()));
    }
    await this.tidy(operations);
  }

  /** Resumes an operation that was claimed but has no attempt in this process, as after a restart. */
  private async takeUp(operation: Operation): Promise<void> {
    const { state, remote_id } = operation;
    if (remote_id === null) {
      if (state === 'running') await settle(this.ledger, operation, CUT_OFF);
    } else if (
      state === 'running' ||
      steadyNow() >= (this.rechecked.get(keyOf(operation)) ?? 0) + RECHECK_UNKNOWN_SECONDS
    ) {
      this.rechecked.set(keyOf(operation), steadyNow());
      this.start(operation, (attempt) => attempt.resume(remote_id));
    }
  }

  private start(operation: Operation, work: (attempt: Attempt) => Promise<void>): void {
    const attempt = new Attempt(this.ledger, this.peer, operation, this.stop);
    this.attempts.set(keyOf(operation), attempt);
    work(attempt)
      .catch((error: unknown) => {
        this.onError(error);
        return sleep(LOOK_AGAIN_MS);
      })
      .finally(() => {
        this.attempts.delete(keyOf(operation));
        this.ledger.changes.fire();
      });
  }

  /** During an outage, checks Hermes's health before each attempt, so that waiting work is not retried in vain. */
  private async peerIsUp(): Promise<boolean> {
    if (!this.outage) return true;
    if (steadyMs() < this.outage.retryAt) return false;
    try {
      await this.peer.check();
      return true;
    } catch (error) {
      this.onError(error);
      this.noteOutcome(false);
      return false;
    }
  }

  private noteOutcome(taken: boolean): void {
    const failures = (this.outage?.failures ?? 0) + 1;
    if (taken) this.outage = undefined;
    else if (steadyMs() >= (this.outage?.retryAt ?? 0)) {
      this.outage = { failures, retryAt: steadyMs() + backoffMs(failures) };
    }
  }

  private async tidy(unfinished: Operation[]): Promise<void> {
    const { payload_ttl_seconds, result_ttl_seconds } = this.ledger.settings;
    if (steadyNow() < this.expiredAt + Math.min(EXPIRE_EVERY_SECONDS, payload_ttl_seconds, result_ttl_seconds)) return;
    this.expiredAt = steadyNow();
    const keys = new Set(unfinished.map(keyOf));
    this.rechecked = new Map([...this.rechecked].filter(([key]) => keys.has(key)));
    await expire(this.ledger);
  }
}

/** The first operation of each flow, oldest first across all devices. */
function firstOfEachFlow(operations: Operation[]): Operation[] {
  const firsts = new Map(operations.toReversed().map((first) => [`${first.device}/${first.flow_id}`, first]));
  return [...firsts.values()].sort((a, b) => a.created - b.created);
}

function keyOf({ device, id }: Operation): string {
  return `${device}/${id}`;
}
