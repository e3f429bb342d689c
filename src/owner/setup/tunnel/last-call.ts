// The tunnel's health check does not show whether calls arrive, so `serve --tunnel` touches a file at each call.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, stateFolder } from '../../../core/base/home.js';

const MARK = 'tunnel-last-call';

export function noteTunnelCall(home: Home): void {
  try {
    writeFileSync(join(stateFolder(home), MARK), '', { mode: 0o600 });
  } catch {
    // A full disk must not make a read-only call fail.
  }
}

/** The time of the last call, in Unix seconds. Undefined if there has been none. */
export function lastTunnelCall(home: Home): number | undefined {
  const stats = statSync(join(home.state, MARK), { throwIfNoEntry: false });
  return stats && stats.mtimeMs / 1000;
}
