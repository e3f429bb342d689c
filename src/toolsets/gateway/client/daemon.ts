// The one process on the laptop that holds the inbox and the link.

import { once } from 'node:events';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { steadyMs } from '../../../core/base/clock.js';
import { BridgeError, debugError, toBridgeError } from '../../../core/base/errors.js';
import { tryLock } from '../../../core/os/lock.js';
import { gatewayFile } from '../common/files.js';
import { Connection } from './connection.js';
import { keepDelivering } from './delivery.js';
import { Desk } from './desk.js';
import { Inbox } from './inbox.js';
import { readPaired } from './paired.js';
import { type Answer, type Calls, convertUntil, type DaemonStatus, withSocketPath } from './socket.js';

export type DaemonOptions = { stop: AbortSignal; leaveWhenIdle: boolean; log(line: string): void };

const IDLE_MS = 10 * 60_000;
const TIDY_MS = 5000;

export async function runDaemon(bridge: Bridge, options: DaemonOptions): Promise<void> {
  readPaired(bridge);
  const release = await tryLock(bridge.home, 'gateway client');
  if (!release) {
    const action = 'Stop it first with `bridge gateway client --stop`.';
    throw new BridgeError('conflict', 'A gateway client is already running for this home.', action);
  }
  try {
    await withSocketPath(bridge.home, (path) => new Daemon(bridge, options).run(path));
  } finally {
    release();
  }
}

class Daemon {
  private readonly inbox: Inbox;
  private readonly connection: Connection;
  private readonly desk: Desk;
  private readonly ending = new AbortController();
  private busyAt = steadyMs();

  constructor(
    private readonly bridge: Bridge,
    private readonly options: DaemonOptions,
  ) {
    this.inbox = new Inbox(bridge);
    this.connection = new Connection(bridge, this.inbox, options.log);
    this.desk = new Desk(bridge, this.inbox, this.connection);
    options.stop.addEventListener('abort', () => this.ending.abort());
  }

  async run(socketPath: string): Promise<void> {
    const server = createServer(async (request, response) => {
      const gone = new AbortController();
      response.once('close', () => gone.abort());
      response.end(JSON.stringify(await this.answer(request, gone.signal)));
    });
    rmSync(socketPath, { force: true });
    await once(server.listen(socketPath), 'listening');
    chmodSync(socketPath, 0o600);
    this.options.log('The gateway client is running.');
    const { signal } = this.ending;
    const isAwaited = (id: string): boolean => this.desk.waiters.has(id);
    const loops = [
      this.connection.run(signal),
      keepDelivering(this.bridge, this.inbox, isAwaited, signal),
      this.tidy(),
    ];
    try {
      await Promise.race(loops);
    } finally {
      this.ending.abort();
      server.close().closeAllConnections();
      await Promise.allSettled(loops);
    }
  }

  private async answer(request: IncomingMessage, gone: AbortSignal): Promise<Answer> {
    this.busyAt = steadyMs();
    try {
      const name = request.url?.slice(1) as keyof Calls;
      const args = convertUntil(await json(request), 'steady');
      if (name === 'stop') setImmediate(() => this.ending.abort());
      if (name === 'stop' || name === 'status') return { value: this.status() };
      return { value: await this.desk[name](args as never, gone) };
    } catch (cause) {
      const error = toBridgeError(cause);
      debugError(error);
      return { error: error.facts };
    }
  }

  private status(): DaemonStatus {
    const { link, problem } = this.connection;
    const online = link !== undefined;
    return {
      pid: process.pid,
      online,
      problem: (!online && problem?.message) || null,
      unfinished: this.inbox.countUnderWay(),
    };
  }

  /** Returns when the daemon has no reason left to run. */
  private async tidy(): Promise<void> {
    const { signal } = this.ending;
    while (!signal.aborted && existsSync(gatewayFile(this.bridge.home, 'client.lock'))) {
      this.inbox.expire();
      if (this.inbox.countUnderWay() > 0) this.busyAt = steadyMs();
      if (this.options.leaveWhenIdle && steadyMs() - this.busyAt > IDLE_MS) return;
      await sleep(TIDY_MS, undefined, { signal }).catch(() => {});
    }
  }
}
