import { unlessRefused } from '../../base/attempt.js';
import { now, steadyNow } from '../../base/clock.js';
import { BridgeError } from '../../base/errors.js';
import { digString, type JsonObject } from '../../base/text/json.js';
import { deadlineOf, type Ending, stoppedBy } from '../../jobs/job.js';
import { type Ask, blindAsk, namedAsk, StreamedAsks } from './asks.js';
import { HermesClient, HermesError } from './client.js';
import { Feed } from './feed.js';
import type { RunHost } from './host.js';
import { type HermesJob, warn } from './job.js';
import { ApprovalRelay, CLOCK_SLACK_SECONDS } from './relay.js';
import { sendRun } from './send.js';
import { readSession, reviewLastTurn } from './session.js';
import { approvalSettings, connectionTo, defaultApprovalSeconds } from './settings.js';
import { answerOf, endingOf, FORGOTTEN, fetchStatus, noteStatus } from './status.js';
import { isFrom021 } from './traits.js';

const POLL_MS = 500;
/** Long enough for a restart. After it the outcome is unknown, until somebody looks and finds Hermes back. */
const OUTAGE_SECONDS = 15;
const STOP_GRACE_SECONDS = 60;

const STOP_UNCONFIRMED: Ending = {
  state: 'unknown',
  actor: 'watchdog',
  reason: 'stop_unconfirmed',
  cause: 'The run passed its time limit, and Hermes has not confirmed that it stopped.',
};

/** Sends the run, unless Hermes has it already, and follows it to its end. */
export async function driveRun(host: RunHost): Promise<Ending> {
  const notAccepted = host.run.job.nativeId ? undefined : await sendRun(host);
  if (notAccepted) return notAccepted;
  try {
    return await new Follower(host).follow();
  } catch (error) {
    // This happens when the API key can no longer be read from Hermes's settings.
    if (error instanceof BridgeError) return unreachable(error);
    throw error;
  }
}

class Follower {
  private readonly job: HermesJob;
  private readonly feed: Feed;
  private readonly relay: ApprovalRelay;
  private client: HermesClient;
  private stopSent = false;
  private downSince?: number;

  constructor(private readonly host: RunHost) {
    this.job = host.run.job;
    this.client = new HermesClient(connectionTo(this.job.spec.address));
    const approvalSeconds = approvalTimeout(this.job);
    this.feed = new Feed(host, this.client, new StreamedAsks(approvalSeconds + CLOCK_SLACK_SECONDS));
    this.relay = new ApprovalRelay(host.run, approvalSeconds);
  }

  async follow(): Promise<Ending> {
    for (;;) {
      const ending = await this.look().catch((error: unknown) => this.noteFailure(error));
      if (ending || now() > deadlineOf(this.job) + STOP_GRACE_SECONDS) {
        this.feed.close();
        return ending ?? STOP_UNCONFIRMED;
      }
      this.host.save();
      await this.host.run.listener.pause(POLL_MS);
    }
  }

  private async look(): Promise<Ending | undefined> {
    const decision = this.relay.undelivered();
    const status = await fetchStatus(this.client, this.job);
    this.downSince = undefined;
    noteStatus(this.job, status);
    const ending = endingOf(status);
    const ask = ending ? undefined : this.currentAsk(status);
    if (decision) await this.relay.deliver(this.client, decision, ask, status);
    else this.relay.mirror(ask);
    if (ending) return this.conclude(status, ending);
    if (this.host.run.stopCause() && !this.stopSent) await this.stop();
    return undefined;
  }

  private currentAsk(status: JsonObject): Ask | undefined {
    const named = namedAsk(status, now());
    if (named || ranOn021(this.job)) return named;
    if (!this.feed.whole) return blindAsk(status);
    return this.feed.asks.current(now());
  }

  private async stop(): Promise<void> {
    try {
      await this.client.post(`/v1/runs/${this.job.nativeId}/stop`, {});
      this.stopSent = true;
      this.host.run.listener.wake();
    } catch (error) {
      // 0.19 answers 404 for a run that has just ended. The next status shows how it ended.
      if (!(error instanceof HermesError)) throw error;
    }
  }

  private async conclude(status: JsonObject, ending: Ending): Promise<Ending> {
    const { job } = this;
    this.host.write('answer', answerOf(status));
    if (ending.state === 'completed') await this.review();
    this.host.log?.({
      event: `run.${digString(status, 'status')}`,
      output: status.output,
      error: status.error,
      timestamp: now(),
    });
    this.host.run.refresh();
    return ending.state === 'cancelled' && job.stop ? stoppedBy(job.stop, job) : ending;
  }

  private async review(): Promise<void> {
    const { job } = this;
    const session = job.sessionId && (await readSession(this.client, job.sessionId).catch(() => undefined));
    if (!session) return;
    const { hitTurnLimit, blockedCommand } = reviewLastTurn(session);
    if (hitTurnLimit) warn(job, 'turn_limit_reached');
    const explained = job.report.warnings?.some(({ code }) => code.startsWith('command_'));
    if (blockedCommand && !explained) warn(job, 'command_blocked');
  }

  private noteFailure(error: unknown): Ending | undefined {
    if (!(error instanceof HermesError)) throw error;
    if (error.fault === 404) return FORGOTTEN;
    this.job.report.unreachable = true;
    if (error.fault === 401) this.client = new HermesClient(connectionTo(this.job.spec.address));
    // A Hermes that is slow or paused still has the run.
    if (error.fault === 'timeout') return undefined;
    this.downSince ??= steadyNow();
    return steadyNow() - this.downSince > OUTAGE_SECONDS ? unreachable(error) : undefined;
  }
}

function unreachable(error: BridgeError): Ending {
  const cause = `The run cannot be followed. ${error.message} It is looked up again at each status call.`;
  return { state: 'unknown', actor: 'worker', reason: 'hermes_unreachable', cause };
}

function ranOn021({ report }: HermesJob): boolean {
  return report.from021 ?? isFrom021({ version: report.version });
}

function approvalTimeout(job: HermesJob): number {
  const settings = unlessRefused(() => approvalSettings(job.spec.address.files, ranOn021(job)));
  return settings?.timeoutSeconds ?? defaultApprovalSeconds(ranOn021(job));
}
