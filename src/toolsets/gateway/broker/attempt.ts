// One attempt to get an operation's outcome from Hermes: by sending it, or by resuming a run that Hermes has.
import { isRefusal } from '../common/contract.js';
import { readAttachments } from '../ledger/artifacts.js';
import { type Ledger, labelOf } from '../ledger/ledger.js';
import type { Operation } from '../ledger/schema.js';
import { previousTurn } from '../ledger/snapshots.js';
import { claim, noteProgress, type Progress, settle, unclaim, type Verdict } from '../ledger/transitions.js';
import { failed, type Message, type Peer, type Turn } from './peer.js';

export const PAYLOAD_EXPIRED = failed(
  'payload_expired',
  'The prompt expired before Hermes could take it. It never ran.',
);

const ARTIFACT_EXPIRED = failed('artifact_expired', 'An attachment expired before Hermes could take it. It never ran.');

export class Attempt {
  /** True from the claim until Hermes's id for the run is stored. A crash in between leaves the outcome unknown. */
  exposed = false;
  private readonly canceling = new AbortController();
  private writes: Promise<unknown> = Promise.resolve();
  private reported?: string;
  private claimRefused = false;
  private readonly turn: Turn;

  /** Once `stop` has fired, the attempt no longer claims its operation, and so sends nothing. */
  constructor(
    private readonly ledger: Ledger,
    private readonly peer: Peer,
    operation: Operation,
    private readonly stop: AbortSignal,
  ) {
    this.turn = {
      operation,
      canceled: this.canceling.signal,
      claim: () => this.claim(),
      report: (progress) => this.report(progress),
    };
    if (operation.cancel_requested) this.cancel();
  }

  cancel(): void {
    this.canceling.abort();
  }

  /** Returns false if Hermes could not take the operation, which then goes back to waiting. */
  async send(): Promise<boolean> {
    const { ledger, turn } = this;
    const message = await this.readMessage();
    const verdict = 'state' in message ? message : await this.peer.send(turn, message);
    if (this.claimRefused) return true;
    if (verdict !== 'not_sent') await this.conclude(verdict);
    else if (turn.operation.state === 'running') await this.writes.then(() => unclaim(ledger, turn.operation));
    return verdict !== 'not_sent';
  }

  async resume(remoteId: string): Promise<void> {
    const verdict = await this.peer.resume(this.turn, remoteId);
    if (verdict) await this.conclude(verdict);
  }

  private async readMessage(): Promise<Message | Verdict> {
    const { ledger } = this;
    const { operation } = this.turn;
    const prompt = await ledger.readPayload(ledger.db, labelOf('prompt', operation));
    if (!prompt) return PAYLOAD_EXPIRED;
    try {
      const attachments = await readAttachments(
        ledger,
        ledger.db,
        operation.device,
        JSON.parse(operation.artifact_ids),
      );
      return { texts: [prompt.toString(), ...attachments], previous: await previousTurn(ledger, operation) };
    } catch (error) {
      if (isRefusal(error, 'not_found')) return ARTIFACT_EXPIRED;
      throw error;
    }
  }

  private async claim(): Promise<boolean> {
    this.exposed = !this.stop.aborted;
    const claimed = this.stop.aborted ? undefined : await claim(this.ledger, this.turn.operation);
    if (claimed) this.turn.operation = claimed;
    else this.claimRefused = true;
    return claimed !== undefined;
  }

  /** Stores progress reports in order. If a write fails, the peer's next report is stored even if it is the same. */
  private report(progress: Progress): void {
    if (JSON.stringify(progress) === this.reported) return;
    this.reported = JSON.stringify(progress);
    this.writes = this.writes.then(async () => {
      try {
        await noteProgress(this.ledger, this.turn.operation, progress);
        this.exposed = false;
      } catch {
        this.reported = undefined;
      }
    });
  }

  private async conclude(verdict: Verdict): Promise<void> {
    await this.writes;
    await settle(this.ledger, this.turn.operation, verdict);
  }
}
