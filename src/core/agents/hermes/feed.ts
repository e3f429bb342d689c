import { now } from '../../base/clock.js';
import { digString, type JsonObject } from '../../base/text/json.js';
import type { StreamedAsks } from './asks.js';
import type { HermesClient } from './client.js';
import type { RunHost } from './host.js';
import { warn } from './job.js';

/** A run's event stream. It shows commands, and prompts an early look at the status, which alone gives the outcome. */
export class Feed {
  /** True while the stream has been read from its start without a break. */
  whole = false;
  private readonly closing = new AbortController();

  /** Before 0.22 a second reader gets only a share of the events, so only a job's first supervisor attaches. */
  constructor(
    private readonly host: RunHost,
    client: HermesClient,
    readonly asks: StreamedAsks,
  ) {
    const { run } = host;
    if (run.job.report.streamOpened) return;
    run.job.report.streamOpened = true;
    run.save();
    this.whole = true;
    const lose = (): void => {
      this.whole = false;
      run.listener.wake();
    };
    client
      .stream(`/v1/runs/${run.job.nativeId}/events`, this.closing.signal, (event) => this.observe(event))
      .then(lose, lose);
  }

  close(): void {
    this.closing.abort();
  }

  private observe(event: JsonObject): void {
    const name = digString(event, 'event') ?? '';
    if (name === 'message.delta' || name === 'reasoning.available') return;
    this.asks.observe(event, now());
    if (name === 'approval.responded' && event.choice === 'deny') warn(this.host.run.job, 'command_denied');
    // The end is logged from the status, which is there even when the stream is not.
    if (!name.startsWith('run.')) this.host.log?.(event);
    this.host.run.listener.wake();
  }
}
