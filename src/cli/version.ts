import type { Bridge } from '../core/base/bridge/bridge.js';
import { BridgeError } from '../core/base/errors.js';
import { describeProvenance, type LiveContract, type Provenance } from '../release/provenance.js';
import { liveContract } from '../toolsets/declare/contract.js';
import { loadTools } from '../toolsets/toolsets.js';
import { formatFields } from './format.js';
import { openBridge } from './open.js';
import { printJson, printText } from './output.js';

export type VersionFlags = { home?: string; json?: boolean };

export async function printVersion(flags: VersionFlags): Promise<void> {
  const provenance = await readVersion(flags);
  if (flags.json) printJson(provenance);
  else printText(formatVersion(provenance));
}

export async function readVersion(flags: VersionFlags): Promise<Provenance> {
  const bridge = openBridge(flags.home);
  return describeProvenance(bridge.home, await contractOf(bridge));
}

export function formatVersion({ ok: _ok, ...provenance }: Provenance): string {
  return formatFields(provenance);
}

/** Null if the config is broken. `bridge version` must still work then, which is when it is needed most. */
async function contractOf(bridge: Bridge): Promise<LiveContract | null> {
  try {
    return liveContract(await loadTools(bridge.config));
  } catch (error) {
    if (error instanceof BridgeError) return null;
    throw error;
  }
}
