// Hermes's A2A platform, or any other A2A 1.0 agent on loopback.
import { setTimeout as sleep } from 'node:timers/promises';
import { SendMessageRequest } from '@a2a-js/sdk';
import { type Client, ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now, steadyMs } from '../../../core/base/clock.js';
import { isLoopbackUrl } from '../../../core/base/config/sections/http.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { digNumber } from '../../../core/base/text/json.js';
import { gatewayFile } from '../common/files.js';
import type { Verdict } from '../ledger/transitions.js';
import { A2aTask, isRecordClosed } from './a2a-task.js';
import { conversationOf, failed, type Message, type Peer, type Turn, unknown } from './peer.js';

const CALL_TIMEOUT_MS = 8000;

/** Hermes takes 60 requests a minute from one caller. Polls get half of them, and leave the rest for new work. */
const POLL_GAP_MS = 2000;
const RETRY_CANCEL_MS = 5000;

/** The error codes with which Hermes rejects a caller before doing any work. */
const UNAUTHORISED = -32_050;
const TOO_FAST = -32_051;
const UNTRUSTED = -32_052;

export class A2aPeer implements Peer {
  /** Unknown: besides the broker's rate limit, Hermes caps the turns, and its agent card does not state that cap. */
  readonly policy = { status: 'unknown', policy: 'unknown', context_limit: null, window_seconds: null };
  private nextPollAt = 0;

  constructor(
    private readonly bridge: Bridge,
    private readonly url: string,
  ) {}

  async check(): Promise<string> {
    await this.connect();
    return 'Hermes answers through A2A';
  }

  async send(turn: Turn, { texts }: Message): Promise<Verdict | 'not_sent'> {
    const client = await this.connect().catch(() => undefined);
    if (!client || !(await turn.claim())) return 'not_sent';
    const { operation } = turn;
    const parts = texts.map((text) => ({ text }));
    const message = { messageId: operation.id, role: 'ROLE_USER', contextId: conversationOf(operation), parts };
    const task = new A2aTask();
    const passOnCancel = cancelOnce(client, turn, task);
    try {
      // Hermes drops the answer of a task whose stream closes, so keep the stream open until the task ends.
      const signal = AbortSignal.timeout(this.msLeft(turn));
      for await (const event of client.sendMessageStream(SendMessageRequest.fromJSON({ message }), { signal })) {
        task.take(event);
        if (task.isRateLimited) return 'not_sent';
        if (task.id) turn.report({ remote_id: task.id });
        if (task.verdict) return task.verdict;
        passOnCancel();
      }
    } catch (error) {
      const refusal = task.id ? undefined : codeOf(error);
      if (refusal === TOO_FAST) return 'not_sent';
      if (refusal === UNAUTHORISED || refusal === UNTRUSTED) {
        const details = { reason: 'peer_rejected', execution_started: false, recommended_action: 'contact_operator' };
        return failed('peer_rejected', "Hermes refused the broker's A2A token.", details);
      }
    }
    if (!task.id) return unknown('submission_unknown', 'The task was sent, but Hermes did not acknowledge it.');
    return this.poll(client, turn, task, passOnCancel).catch(() => LOST);
  }

  async resume(turn: Turn, taskId: string): Promise<Verdict | undefined> {
    const { state, error } = turn.operation;
    if (state === 'outcome_unknown' && isRecordClosed(error)) return undefined;
    const task = new A2aTask(taskId);
    try {
      const client = await this.connect();
      return await this.poll(client, turn, task, cancelOnce(client, turn, task));
    } catch {
      return LOST;
    }
  }

  private async poll(client: Client, turn: Turn, task: A2aTask, passOnCancel: () => void): Promise<Verdict> {
    for (;;) {
      await this.awaitTurnToPoll();
      const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
      const value = await client
        .getTask({ tenant: '', id: task.id ?? '', historyLength: 0 }, { signal })
        .catch((error) => {
          if (codeOf(error) !== TOO_FAST) throw error;
        });
      if (value) task.take({ payload: { $case: 'task', value } });
      if (task.verdict) return task.verdict;
      if (this.msLeft(turn) === 0) return unknown('submission_unknown', 'The task has passed its time limit.');
      // A refusal says nothing about the task, so it must not turn an unknown outcome into `running`.
      if (!value) continue;
      turn.report({ remote_id: task.id });
      passOnCancel();
    }
  }

  /** All tasks share one pace, since they share Hermes's rate limit. */
  private awaitTurnToPoll(): Promise<void> {
    const waitMs = Math.max(0, this.nextPollAt - steadyMs());
    this.nextPollAt = steadyMs() + waitMs + POLL_GAP_MS;
    return sleep(waitMs);
  }

  private msLeft({ operation }: Turn): number {
    const deadline = (operation.claimed ?? now()) + this.bridge.config.hermes.max_runtime_seconds;
    return Math.max(0, Math.round((deadline - now()) * 1000));
  }

  private async connect(): Promise<Client> {
    const fetchImpl = loopbackFetch(readSettingsFile(gatewayFile(this.bridge.home, 'a2a.token'))?.trim());
    const resolver = new DefaultAgentCardResolver({
      fetchImpl: (url, init) => fetchImpl(url, { ...init, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) }),
    });
    try {
      const card = await resolver.resolve(this.url).catch(() => resolver.resolve(this.url, '/.well-known/agent.json'));
      const supportedInterfaces = card.supportedInterfaces.filter(({ url }) => isLoopbackUrl(url));
      const factory = new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] });
      return await factory.createFromAgentCard({ ...card, supportedInterfaces });
    } catch (cause) {
      const message = `${this.url} serves no agent card with a JSON-RPC address on loopback.`;
      throw new BridgeError('unavailable', message, "Switch on Hermes's A2A platform.", { cause });
    }
  }
}

const LOST = unknown('submission_unknown', 'Hermes does not answer for this task, or no longer knows it.');

function codeOf(error: unknown): number | undefined {
  return digNumber(error, 'envelopeCode');
}

/** Passes a cancel on to Hermes, once. Call the returned function after each event: a cancel needs the task's id. */
function cancelOnce(client: Client, { canceled }: Turn, task: A2aTask): () => void {
  let sent = false;
  const passOn = (): void => {
    if (sent || !canceled.aborted || !task.id || task.verdict) return;
    sent = true;
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    // Only the rate limit is worth another try. After any other error, the task's own state tells what happened.
    client.cancelTask({ tenant: '', id: task.id, metadata: undefined }, { signal }).catch((error) => {
      if (codeOf(error) !== TOO_FAST) return;
      sent = false;
      setTimeout(passOn, RETRY_CANCEL_MS).unref();
    });
  };
  canceled.addEventListener('abort', passOn);
  return passOn;
}

/** Adds the token and refuses redirects, which could send the token off this machine. */
function loopbackFetch(token: string | undefined): typeof fetch {
  return (url, init) => {
    const headers = new Headers(init?.headers);
    if (token) headers.set('authorization', `Bearer ${token}`);
    return fetch(url, { ...init, headers, redirect: 'error' });
  };
}
