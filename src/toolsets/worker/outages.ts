// Waiting for a model server that is down. The relay holds Hermes's request meanwhile, so a conversation keeps the
// turns that it has had, and gets through even a rate limit that stops every second request.
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyMs } from '../../core/base/clock.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Supervision } from '../../core/jobs/supervision.js';
import type { WorkerJob } from './job.js';
import { isBusy, isReachable } from './model-server.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 8000;
const LONGEST_RETRY_AFTER_MS = 86_400_000;

/** A request that is lost again once the server is back may be what brings the server down. */
const MAX_LOSSES = 3;
const GATEWAY_TIMEOUT = 504;

export class Outages {
  /** How often the job has had to wait. */
  waits = 0;
  private notBeforeMs = 0;
  private pauseMs = FIRST_PAUSE_MS;

  constructor(private readonly run: Pick<Supervision<WorkerJob>, 'job' | 'save'>) {}

  /** Sends one request until the server takes it, or `hangUp` fires. */
  async sendPatiently(send: () => Promise<IncomingMessage>, hangUp: AbortSignal): Promise<IncomingMessage> {
    for (let losses = 0; ; ) {
      await this.pause(hangUp);
      const reply = await send().catch(() => hangUp.throwIfAborted());
      if (reply && isBusy(reply)) {
        reply.destroy();
        this.putOff(`is busy, loading or limiting requests (HTTP ${reply.statusCode})`, retryAfterMs(reply));
      } else if (!reply || reply.statusCode === GATEWAY_TIMEOUT) {
        reply?.destroy();
        await this.awaitServer(hangUp);
        if (++losses === MAX_LOSSES) throw keepsLosing();
      } else {
        this.pauseMs = FIRST_PAUSE_MS;
        this.report(undefined);
        return reply;
      }
    }
  }

  /** Waits until the server answers at all, as after a reboot. */
  async awaitServer(stop: AbortSignal): Promise<void> {
    while (!(await isReachable(this.run.job.spec.server))) {
      stop.throwIfAborted();
      this.putOff('does not answer');
      await this.pause(stop);
    }
    this.report(undefined);
  }

  private putOff(trouble: string, askedMs = 0): void {
    this.waits++;
    const waitMs = askedMs > 0 ? Math.max(askedMs, FIRST_PAUSE_MS) : this.pauseMs;
    this.notBeforeMs = Math.max(this.notBeforeMs, steadyMs() + waitMs);
    this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
    this.report(trouble);
  }

  /** Waits until the server may be asked again. */
  async pause(signal: AbortSignal): Promise<void> {
    while (steadyMs() < this.notBeforeMs) await sleep(this.notBeforeMs - steadyMs(), undefined, { signal });
  }

  private report(trouble: string | undefined): void {
    if (trouble === undefined && !this.run.job.report.modelDown) return;
    Object.assign(this.run.job.report, { modelDown: trouble !== undefined, modelTrouble: trouble });
    this.run.save();
  }
}

/** The header holds either seconds or a date. Zero if it is missing or unreadable. */
export function retryAfterMs({ headers }: Pick<IncomingMessage, 'headers'>): number {
  const asked = headers['retry-after'] ?? '';
  const ms = Number.isNaN(Number(asked)) ? Date.parse(asked) - Date.now() : Number(asked) * 1000;
  return ms > 0 ? Math.min(ms, LONGEST_RETRY_AFTER_MS) : 0;
}

function keepsLosing(): BridgeError {
  const message = `The model server lost this request ${MAX_LOSSES} times.`;
  return new BridgeError('agent_error', message, 'See its log.');
}
