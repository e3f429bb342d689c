import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { gatewayFile } from '../common/files.js';
import { type Pairing, parsePairing } from '../common/pairing.js';
import type { Route } from './link.js';

/** Reads the route and pairing that `bridge gateway join` saved. */
export function readPaired({ home, config }: Bridge): { route: Route; pairing: Pairing } {
  const { url, ca_file, ssh } = config.gateway.client;
  const stored = readSettingsFile(gatewayFile(home, 'pairing'));
  if (url && stored) return { route: { url, ca_file, ssh }, pairing: parsePairing(stored) };
  const action = 'The owner can run `bridge gateway init` on the server, then `bridge gateway join` here.';
  throw new BridgeError('not_configured', 'This machine is not paired with a broker.', action);
}
