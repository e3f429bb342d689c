// The bridge tracks processes and opens files safely through Linux's /proc, so it cannot run jobs without that.
import { readlinkSync } from 'node:fs';
import { isatty } from 'node:tty';
import { attempt } from '../base/attempt.js';
import { BridgeError } from '../base/errors.js';

/** Where the kernel shows every process, with its environment and so its secrets. */
export const PROCESS_FOLDER = '/proc';

export const SYSTEM_ADVICE = 'Run the bridge on Linux or in WSL2, with /proc mounted.';

/** Why jobs cannot run on this system, as a clause. Undefined if they can. */
export function unsupportedReason(platform: string = process.platform): string | undefined {
  if (platform !== 'linux') return `this system is ${platform}, not Linux`;
  const self = attempt(() => readlinkSync('/proc/self'));
  if (self === undefined) return '/proc is not mounted';
  return self === String(process.pid) ? undefined : '/proc belongs to another PID namespace';
}

export function requireSupportedSystem(): void {
  const reason = unsupportedReason();
  if (reason) throw new BridgeError('unavailable', `Jobs cannot run here, because ${reason}.`, SYSTEM_ADVICE);
}

/** The device of the terminal on stdin, if there is one and this system can tell. */
export function terminalPath(): string | undefined {
  return isatty(0) && !unsupportedReason() ? readlinkSync('/proc/self/fd/0') : undefined;
}
