import { existsSync } from 'node:fs';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Check } from '../../core/base/check.js';
import { brokerKeyFile, gatewayFile } from './common/files.js';

/** Returns no checks on a machine that is neither a broker nor paired with one. */
export async function gatewayChecks(bridge: Bridge): Promise<Check[]> {
  const { home, config } = bridge;
  const brokerFiles = [brokerKeyFile(bridge), gatewayFile(home, 'ledger.sqlite3')];
  const isBroker = config.gateway.broker.database_url !== undefined || brokerFiles.some(existsSync);
  const isClient = config.gateway.client.url !== undefined || config.toolsets.includes('gateway');
  return [
    ...(isBroker ? await (await import('./broker/checks.js')).brokerChecks(bridge) : []),
    ...(isClient ? await (await import('./client/checks.js')).clientChecks(bridge) : []),
  ];
}
