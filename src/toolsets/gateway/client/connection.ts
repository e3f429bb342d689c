import { rmSync, writeFileSync } from 'node:fs';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { steadyMs } from '../../../core/base/clock.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError, debugError, toBridgeError } from '../../../core/base/errors.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { signalProcess } from '../../../core/os/identity.js';
import { backoffMs } from '../common/backoff.js';
import { gatewayFile } from '../common/files.js';
import { Pulse } from '../common/pulse.js';
import { followEvents } from './events.js';
import type { Inbox } from './inbox.js';
import { Link } from './link.js';
import { keepSending } from './outbox.js';
import { readPaired } from './paired.js';

/** A link that lasted this long was healthy, so the backoff starts again from its shortest delay. */
const SOUND_AFTER_MS = 10_000;

/** Keeps the daemon linked to the broker, for as long as it runs. */
export class Connection {
  /** Set while the broker answers. */
  link?: Link;
  /** Why the last connection failed. */
  problem?: BridgeError;
  /** Fires whenever an attempt succeeds or a link ends. */
  private readonly outcomes = new Pulse();
  private readonly urgings = new Pulse();

  constructor(
    private readonly bridge: Bridge,
    private readonly inbox: Inbox,
    private readonly log: (line: string) => void,
  ) {}

  async run(stop: AbortSignal): Promise<void> {
    // Stop the SSH forward that a killed daemon may have left running.
    signalProcess(readSettingsFile(this.forwardFile) ?? '', 'SIGTERM');
    for (let failures = 1; !stop.aborted; failures++) {
      const began = steadyMs();
      await this.hold(stop).catch((cause: unknown) => {
        this.problem = toBridgeError(cause);
        if (!stop.aborted) this.log(`${this.problem.message} ${this.problem.action}`);
        debugError(this.problem);
      });
      if (this.link && steadyMs() - began > SOUND_AFTER_MS) failures = 1;
      this.link = undefined;
      this.outcomes.fire();
      await this.urgings.after(this.urgings.count, backoffMs(failures), stop);
    }
    rmSync(this.forwardFile, { force: true });
  }

  /** Returns the link. If it is down, reconnects now instead of after the backoff, and waits up to `ms`. */
  async reach(ms: number): Promise<Link | undefined> {
    if (this.link) return this.link;
    this.urgings.fire();
    await this.outcomes.after(this.outcomes.count, ms);
    return this.link;
  }

  async require(ms: number): Promise<Link> {
    const link = await this.reach(ms);
    if (link) return link;
    throw this.problem ?? new BridgeError('unavailable', 'The broker has not answered yet.', 'Try again shortly.');
  }

  private async hold(stop: AbortSignal): Promise<void> {
    const { route, pairing } = readPaired(this.bridge);
    this.inbox.usePairing(sha256(`${pairing.device} ${pairing.certificate ?? pairing.url}`));
    const link = await Link.open(this.bridge, route, pairing, (child) => writeFileSync(this.forwardFile, child));
    const over = new AbortController();
    const end = (): void => {
      over.abort();
      link.close();
    };
    stop.addEventListener('abort', end);
    if (stop.aborted) end();
    const opened = new Pulse();
    const events = followEvents(link, this.inbox, () => {
      this.link = link;
      this.log(`Linked to ${route.url}.`);
      opened.fire();
      this.outcomes.fire();
    });
    // Send only once the broker has answered, so that work submitted offline stays provably unsent until then.
    const sending = opened.after(0, undefined, over.signal).then(() => keepSending(link, this.inbox, over.signal));
    try {
      await Promise.race([events, sending]);
    } finally {
      stop.removeEventListener('abort', end);
      end();
      await Promise.allSettled([events, sending]);
    }
  }

  private get forwardFile(): string {
    return gatewayFile(this.bridge.home, 'tunnel.pid');
  }
}
