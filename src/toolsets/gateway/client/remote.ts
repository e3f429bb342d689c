// Calling the daemon from another process, and starting it when it is needed.

import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { steadyMs } from '../../../core/base/clock.js';
import { BridgeError, type ErrorFacts, errorFromFacts, systemCode } from '../../../core/base/errors.js';
import { dig, parseJson } from '../../../core/base/text/json.js';
import { basicEnvironment } from '../../../core/os/environment.js';
import { identify, isAlive } from '../../../core/os/identity.js';
import { launchLine } from '../../../core/os/launch-line.js';
import { startProgram } from '../../../core/os/start.js';
import { readPaired } from './paired.js';
import { type Answer, type Calls, convertUntil, type DaemonStatus, withSocketPath } from './socket.js';

type Args<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
type Value<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

const START_TIMEOUT_MS = 20_000;
const POLL_MS = 25;

/** Longer than any call can wait. */
const SILENCE_MS = 75_000;

/** How a socket fails when its daemon is not there, or dies during the call. */
const NO_DAEMON = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE'];

/** The daemon start in progress for each home, so that concurrent calls start only one daemon. */
const starting = new Map<string, Promise<void>>();

/** Starts the daemon if needed. Every call is safe to repeat, so it is retried if the daemon dies during it. */
export async function callDaemon<Name extends keyof Calls>(
  bridge: Bridge,
  name: Name,
  args: Args<Name>,
  signal?: AbortSignal,
): Promise<Value<Name>> {
  for (let attempt = 0; attempt < 3; attempt++) {
    const value = await tryCall(bridge, name, args, signal);
    if (value !== undefined) return value;
    const { root } = bridge.home;
    if (!starting.has(root))
      starting.set(
        root,
        startDaemon(bridge).finally(() => starting.delete(root)),
      );
    await starting.get(root);
  }
  throw noAnswer();
}

/** Undefined if no daemon runs. */
export function daemonStatus(bridge: Bridge): Promise<DaemonStatus | undefined> {
  return tryCall(bridge, 'status', {});
}

/** Stops the daemon and waits for it to exit. Returns false if none was running. */
export async function stopDaemon(bridge: Bridge): Promise<boolean> {
  const status = await tryCall(bridge, 'stop', {});
  const daemon = identify(status?.pid) ?? null;
  for (const giveUpAt = steadyMs() + SILENCE_MS; isAlive(daemon); await sleep(POLL_MS)) {
    if (steadyMs() > giveUpAt) throw noAnswer();
  }
  return status !== undefined;
}

async function tryCall<Name extends keyof Calls>(
  { home }: Bridge,
  name: Name,
  args: Args<Name>,
  signal?: AbortSignal,
): Promise<Value<Name> | undefined> {
  let answer: Answer;
  try {
    answer = await withSocketPath(home, async (socketPath) => {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const options = { socketPath, path: `/${name}`, method: 'POST', agent: false, timeout: SILENCE_MS, signal };
        const outgoing = request(options, resolve).on('timeout', () => outgoing.destroy(noAnswer()));
        outgoing.on('error', reject).end(JSON.stringify(convertUntil(args, 'wall')));
      });
      return (await json(response)) as Answer;
    });
  } catch (error) {
    if (signal?.aborted) throw new BridgeError('outcome_unknown', 'The call was abandoned.', 'See gateway_list.');
    if (NO_DAEMON.includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
  if ('error' in answer) throw errorFromFacts(answer.error);
  return answer.value as Value<Name>;
}

async function startDaemon(bridge: Bridge): Promise<void> {
  readPaired(bridge);
  let child = spawnDaemon(bridge);
  try {
    for (const giveUpAt = steadyMs() + START_TIMEOUT_MS; steadyMs() < giveUpAt; await sleep(POLL_MS)) {
      if (await daemonStatus(bridge)) return;
      if (!child.ended) continue;
      const failure = dig(parseJson(child.said), 'error') as ErrorFacts | undefined;
      if (failure && failure.code !== 'conflict') throw errorFromFacts(failure);
      // Another daemon held the lock. It is either about to listen or about to exit, so try again.
      child = spawnDaemon(bridge);
    }
    throw noAnswer();
  } finally {
    child.letGo();
  }
}

/** Detached, since a client may end its MCP server at any time. If the daemon cannot start, its stdout says why. */
function spawnDaemon({ home }: Bridge): { said: string; ended: boolean; letGo(): void } {
  const { command, args, env } = launchLine(home, 'gateway', 'client', '--leave-when-idle', '--json');
  const launch = {
    file: command,
    args,
    env: { ...basicEnvironment(['SSH_AUTH_SOCK', 'NODE_EXTRA_CA_CERTS']), ...env },
    cwd: '/',
  };
  const child = startProgram(launch, { stdio: ['ignore', 'pipe', 'ignore'], detached: true });
  const watched = { said: '', ended: false, letGo: () => void child.stdout?.destroy() };
  const noteEnd = (): void => {
    watched.ended = true;
  };
  child.stdout?.setEncoding('utf8').on('data', (text: string) => {
    watched.said += text;
  });
  child.once('close', noteEnd).once('error', noteEnd).unref();
  return watched;
}

function noAnswer(): BridgeError {
  const action = 'Look for the operation with gateway_list. The owner can run `bridge gateway doctor`.';
  return new BridgeError('outcome_unknown', "The gateway's client daemon does not answer.", action);
}
