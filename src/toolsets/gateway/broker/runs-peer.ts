// Hermes's Runs API, with one session for each flow.
import { ignoreNotFound } from '../../../core/agents/hermes/client.js';
import { connectHermes, hermesAddress } from '../../../core/agents/hermes/connect.js';
import { endingOf, fetchStatus, releaseRun } from '../../../core/agents/hermes/status.js';
import { readTraits, type Traits } from '../../../core/agents/hermes/traits.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError, type ErrorCode } from '../../../core/base/errors.js';
import type { Operation } from '../ledger/schema.js';
import { type Verdict, wasCleared } from '../ledger/transitions.js';
import type { GatewayJob } from './job.js';
import { conversationOf, failed, type Message, type Peer, type Turn, unknown } from './peer.js';
import { type Driven, hostRun, prepareToHost } from './run-host.js';

/** Errors that mean Hermes is down, full or not set up. Work that meets one waits and is tried again. */
const PASSING: ErrorCode[] = ['unavailable', 'busy', 'not_configured', 'config_invalid'];

export class RunsPeer implements Peer {
  readonly policy: Peer['policy'];

  constructor(private readonly bridge: Bridge) {
    const { flow_limit, flow_window_seconds } = bridge.config.gateway.broker;
    const window = { context_limit: flow_limit, window_seconds: flow_window_seconds };
    this.policy = { status: 'supported', policy: 'sliding_window', ...window };
    prepareToHost(bridge);
  }

  async check(): Promise<string> {
    return `Hermes ${(await this.traits()).version ?? 'of an unknown version'} answers through the Runs API`;
  }

  async send(turn: Turn, { texts, previous }: Message): Promise<Verdict | 'not_sent'> {
    let spec: GatewayJob['spec'];
    try {
      spec = this.specOf(turn.operation, previous);
      if (previous?.remote_id && wasCleared(previous)) await this.release(previous.remote_id);
    } catch (error) {
      if (error instanceof BridgeError) return 'not_sent';
      throw error;
    }
    const driven = await hostRun(this.bridge, turn, spec, { prompt: texts.join('\n\n') });
    const { refusal } = driven.report;
    if (!refusal) return toVerdict(driven);
    if (PASSING.includes(refusal.code)) return 'not_sent';
    const details = { reason: 'peer_rejected', execution_started: false, recommended_action: 'contact_operator' };
    return failed('peer_rejected', `${refusal.message} ${refusal.action}`, details);
  }

  async resume(turn: Turn, runId: string): Promise<Verdict | undefined> {
    const { operation } = turn;
    if (operation.state === 'outcome_unknown' && !(await this.knows(runId))) return undefined;
    const { from021 } = (await this.traits().catch(() => undefined)) ?? {};
    return toVerdict(await hostRun(this.bridge, turn, this.specOf(operation, operation), { runId, from021 }));
  }

  private specOf(operation: Operation, previous: Operation | undefined): GatewayJob['spec'] {
    return {
      model: null,
      provider: null,
      modelOptions: null,
      address: hermesAddress(this.bridge),
      operationId: operation.id,
      continues: previous?.session_id ?? `gateway-${conversationOf(operation)}`,
      expectsHistory: previous?.state === 'completed',
    };
  }

  private async knows(runId: string): Promise<boolean> {
    try {
      return endingOf(await fetchStatus(await this.client(), { nativeId: runId }))?.state !== 'unknown';
    } catch (error) {
      if (error instanceof BridgeError) return false;
      throw error;
    }
  }

  private async release(runId: string): Promise<void> {
    // 404 is fine: a run that Hermes has forgotten cannot block its conversation.
    await this.client()
      .then((client) => releaseRun(client, runId))
      .catch(ignoreNotFound);
  }

  private async traits(): Promise<Traits> {
    return readTraits(await this.client());
  }

  private client(): ReturnType<typeof connectHermes> {
    return connectHermes(hermesAddress(this.bridge));
  }
}

function toVerdict({ ending, report, answer }: Driven): Verdict {
  const cause = ending.cause ?? '';
  switch (ending.state) {
    case 'completed':
      return { state: 'completed', text: answer, files: [], warnings: report.warnings ?? [] };
    case 'cancelled':
      return { state: 'canceled' };
    case 'timed_out':
      return failed('peer_timeout', cause);
    case 'unknown':
      return unknown(
        'submission_unknown',
        ending.reason === 'hermes_unreachable' ? 'Hermes stopped answering.' : cause,
      );
    default:
      // Hermes's error text can quote the prompt, so it is stored nowhere.
      return failed(
        'peer_failed',
        ending.reason === 'run_failed' ? 'Hermes failed. Its log on the server says why.' : cause,
      );
  }
}
