// The calls that the daemon answers. Each sees only the operations of its scope.

import { isUtf8 } from 'node:buffer';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { steadyMs } from '../../../core/base/clock.js';
import { BridgeError } from '../../../core/base/errors.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { type Artifact, artifactSchema, isFinal } from '../common/contract.js';
import type { Connection } from './connection.js';
import { type Entry, factsOf, type Scope, scopeKey } from './entry.js';
import { refresh } from './events.js';
import type { Inbox } from './inbox.js';
import { type Request, storeSubmission } from './intake.js';
import { FIRST_PAGE, type Page, pageOf, type View, viewOf } from './view.js';

/** `until` is a time by `steadyMs`. */
type About = { scope: Scope; id: string; until: number };

export type Summary = Pick<View, 'operation_id' | 'conversation' | 'state' | 'delivery_state' | 'created_at'> & {
  error_code: string | null;
};

const CONNECT_MS = 15_000;

type Upload = { scope: Scope; base64: string; contentType: string };

export class Desk {
  /** How many calls are waiting on each operation. */
  readonly waiters = new Map<string, number>();

  constructor(
    private readonly bridge: Bridge,
    private readonly inbox: Inbox,
    private readonly connection: Connection,
  ) {}

  submit({ scope, until, ...request }: Request & Omit<About, 'id'>, gone: AbortSignal): Promise<View> {
    const id = storeSubmission(this.inbox, scope, request, this.bridge.config.gateway.client.max_pending);
    return this.wait({ scope, id, until }, gone);
  }

  async get(about: About & { page: Page; artifactId: string | null }, gone: AbortSignal): Promise<View> {
    await this.catchUp([this.read(about)], about.until);
    const view = this.handOver(this.read(about), about.page, gone);
    if (about.artifactId === null) return view;
    const bytes = await this.fetchArtifact(view.result?.artifacts ?? [], about.artifactId);
    if (isUtf8(bytes))
      return { ...view, result: view.result && { ...view.result, ...pageOf(bytes.toString(), about.page) } };
    const action = `The owner can save it with \`bridge gateway download ${about.artifactId} FILE\`.`;
    throw new BridgeError('invalid_argument', 'The artifact is not UTF-8 text.', action);
  }

  /** Returns when the operation ends, turns unknown or begins to wait for the owner. */
  async wait(about: About, gone: AbortSignal): Promise<View> {
    const { id, until } = about;
    let entry = this.read(about);
    if (!isFinal(entry.state)) void this.connection.reach(0);
    const needsAttention = (now: Entry): boolean => now.state === 'outcome_unknown' || factsOf(now).awaiting_approval;
    let attended = needsAttention(entry);
    this.waiters.set(id, (this.waiters.get(id) ?? 0) + 1);
    try {
      while (!isFinal(entry.state) && (attended || !needsAttention(entry)) && steadyMs() < until && !gone.aborted) {
        attended = needsAttention(entry);
        await this.inbox.changes.after(this.inbox.changes.count, until - steadyMs(), gone);
        entry = this.read(about);
      }
      return this.handOver(entry, FIRST_PAGE, gone);
    } finally {
      const left = (this.waiters.get(id) ?? 1) - 1;
      if (left === 0) this.waiters.delete(id);
      else this.waiters.set(id, left);
    }
  }

  async cancel(about: About, gone: AbortSignal): Promise<View> {
    const { id, state, submission, cancel } = this.read(about);
    if (isFinal(state) || cancel !== 'none') return this.wait(about, gone);
    if (submission === 'pending') this.inbox.conclude(id, { state: 'canceled', submission: 'withdrawn' }, null);
    else this.inbox.update(id, { cancel: 'requested' });
    return this.wait(about, gone);
  }

  async list(query: Omit<About, 'id'> & { conversation: string | null; limit: number }): Promise<Summary[]> {
    const { conversation, limit } = query;
    const clause =
      'scope = @scope AND conversation = coalesce(@conversation, conversation) ORDER BY rowid DESC LIMIT @limit';
    const select = (): Entry[] => this.inbox.select(clause, { scope: scopeKey(query.scope), conversation, limit });
    await this.catchUp(select(), query.until);
    return select().map((entry) => {
      const { created_at, error } = factsOf(entry);
      const { id: operation_id, state, delivery: delivery_state } = entry;
      const error_code = error?.code ?? null;
      return { operation_id, conversation: entry.conversation || null, state, error_code, delivery_state, created_at };
    });
  }

  async upload({ scope, base64, contentType }: Upload): Promise<Artifact> {
    const body = Buffer.from(base64, 'base64');
    const headers = { 'content-type': contentType, 'x-content-sha256': sha256(body) };
    const link = await this.connection.require(CONNECT_MS);
    const artifact = await link.json('POST', '/v1/artifacts', { body, headers }, artifactSchema);
    const expires = Date.parse(artifact.expires_at) / 1000;
    this.inbox.db.run('INSERT INTO uploads VALUES (?, ?, ?)', artifact.artifact_id, scopeKey(scope), expires);
    return artifact;
  }

  private read({ scope, id }: About): Entry {
    const entry = this.inbox.find(id);
    if (entry?.scope === scopeKey(scope)) return entry;
    const action = 'gateway_list shows the ids. In Codex, only the thread that submitted an operation can read it.';
    throw new BridgeError('not_found', 'There is no such operation.', action);
  }

  /** Fetches these entries' latest state, which a laptop that slept has missed. Offline, the stored state is used. */
  private async catchUp(entries: Entry[], until: number): Promise<void> {
    const unfinished = entries.filter(({ state }) => !isFinal(state));
    const link = unfinished.length > 0 && (await this.connection.reach(until - steadyMs()));
    if (!link) return;
    const known = unfinished.filter(({ state }) => state !== 'queued');
    const timeUp = sleep(Math.max(0, until - steadyMs()), undefined, { ref: false });
    await Promise.race([refresh(link, this.inbox, known).catch(() => {}), timeUp]);
  }

  /** Returns the entry's view, and marks a final result as delivered, so that Codex is not told of it again. */
  private handOver(entry: Entry, page: Page, gone: AbortSignal): View {
    const { link, problem } = this.connection;
    const offline = link ? undefined : problem && `${problem.message} ${problem.action}`;
    const undelivered = entry.delivery === 'inline_pending' || entry.delivery === 'ready';
    if (!isFinal(entry.state) || !undelivered || gone.aborted) return viewOf(this.inbox, entry, page, offline);
    const view = viewOf(this.inbox, { ...entry, delivery: 'inline_returned' }, page, offline);
    this.inbox.update(entry.id, { delivery: 'inline_returned', receipt_due: view.result_id ? 'delivered' : null });
    return view;
  }

  private async fetchArtifact(artifacts: Artifact[], id: string): Promise<Buffer> {
    if (artifacts.some(({ artifact_id }) => artifact_id === id)) {
      return (await this.connection.require(CONNECT_MS)).download(`/v1/artifacts/${id}`);
    }
    throw new BridgeError('not_found', "The operation's result has no such artifact.", 'See result.artifacts.');
  }
}
