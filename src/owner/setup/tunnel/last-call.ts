// The tunnel's own health check does not show that calls arrive, so `serve --tunnel` leaves a mark at each one.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, stateFolder } from '../../../core/base/home.js';

const MARK = 'tunnel-last-call';

export function noteTunnelCall(home: Home): void {
  try {
    writeFileSync(join(stateFolder(home), MARK), '', { mode: 0o600 });
  } catch {
    // A full disk must not cost the caller a call that only reads.
  }
}

/** In Unix seconds; undefined if there never was one. */
export function lastTunnelCall(home: Home): number | undefined {
  const stats = statSync(join(home.state, MARK), { throwIfNoEntry: false });
  return stats && stats.mtimeMs / 1000;
}
