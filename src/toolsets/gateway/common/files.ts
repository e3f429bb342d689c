import { join } from 'node:path';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { configuredPath } from '../../../core/base/config/load.js';
import { type Home, stateFolder } from '../../../core/base/home.js';
import { exclusively } from '../../../core/os/lock.js';

type BrokerFile = 'broker.keys' | 'ledger.sqlite3' | 'tls.key' | 'tls.crt' | 'a2a.token';
type ClientFile = 'client.keys' | 'client.lock' | 'inbox.sqlite3' | 'pairing' | 'tunnel.pid';

export function gatewayFile(home: Home, name: BrokerFile | ClientFile): string {
  return join(home.state, 'gateway', name);
}

export function makeGatewayFolder(home: Home): string {
  return stateFolder(home, 'gateway');
}

/** Locks out other key changes: of two keys added at once one would be lost, with all that it had encrypted. */
export function changingKeys<Value>(home: Home, work: () => Promise<Value>): Promise<Value> {
  return exclusively(home, 'change of gateway keys', work);
}

export function brokerKeyFile({ home, config }: Bridge): string {
  const { key_file } = config.gateway.broker;
  return key_file ? configuredPath(home, key_file) : gatewayFile(home, 'broker.keys');
}
