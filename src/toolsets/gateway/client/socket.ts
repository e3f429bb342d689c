// How the tools and the daemon talk: one JSON request and one JSON reply for each connection to a private socket.
import { steadyMs } from '../../../core/base/clock.js';
import type { ErrorFacts } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { isObject } from '../../../core/base/text/json.js';
import { withRoot } from '../../../core/os/files/beneath.js';
import { makeGatewayFolder } from '../common/files.js';
import type { Desk } from './desk.js';

export type DaemonStatus = { pid: number; online: boolean; problem: string | null; unfinished: number };

export type Calls = Pick<Desk, 'submit' | 'get' | 'wait' | 'cancel' | 'list' | 'upload'> & {
  status(args: object): Promise<DaemonStatus>;
  stop(args: object): Promise<DaemonStatus>;
};

export type Answer = { value: unknown } | { error: ErrorFacts };

/** A socket's path is limited to 107 bytes, so name it through its folder's file descriptor, which is short. */
export function withSocketPath<Value>(home: Home, use: (path: string) => Promise<Value>): Promise<Value> {
  return withRoot(makeGatewayFolder(home), ({ path }) => use(`${path}/client.sock`));
}

/** Converts `until` to wall-clock time for the socket and back, since steady clocks differ between processes. */
export function convertUntil(args: unknown, to: 'wall' | 'steady'): unknown {
  if (!isObject(args) || typeof args.until !== 'number') return args;
  const lead = steadyMs() - Date.now();
  return { ...args, until: args.until + (to === 'steady' ? lead : -lead) };
}
