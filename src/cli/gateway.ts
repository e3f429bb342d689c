// What the `bridge gateway` commands share.
import { constants } from 'node:os';
import { Flags } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { launchLine } from '../core/os/launch-line.js';
import type { ServiceDefinition } from '../core/os/service/service.js';
import type { Paired } from '../toolsets/gateway/broker/init.js';
import { requiredArg } from './flags.js';

export const deviceArg = requiredArg("The device's name.");

export const whoseFlag = Flags.string({ helpValue: 'NAME', summary: 'Whose operation, if two devices used the id.' });

/** Aborts on Ctrl-C or SIGTERM. A second signal ends the process at once. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  // Not `once`: the signal-exit package ends the process when no other listener for the signal is left.
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => (stop.signal.aborted ? process.exit(128 + constants.signals[name]) : stop.abort()));
  }
  return stop.signal;
}

export function brokerService({ home }: Bridge): ServiceDefinition {
  return { description: 'Hermes Bridge gateway broker', launch: launchLine(home, 'gateway', 'broker') };
}

export function formatPaired({ device, needs_ssh, pairing }: Paired): string {
  const join = `bridge gateway join${needs_ssh ? ' --ssh USER@THIS_SERVER' : ''}`;
  return `On ${device}, run \`${join}\` and paste this string. It is a secret, and is shown only now.\n\n${pairing}`;
}
