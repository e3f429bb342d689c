import type { Bridge } from '../../base/bridge/bridge.js';
import { hermesFiles } from '../../base/config/hermes-files.js';
import { BridgeError } from '../../base/errors.js';
import type { HermesClient } from './client.js';
import type { HermesAddress } from './job.js';

export function hermesAddress({ home, config }: Bridge): HermesAddress {
  if (config.hermes.enabled) return { apiUrl: config.api_url ?? null, files: hermesFiles(home, config) };
  throw new BridgeError('not_configured', 'Hermes is switched off.', 'The owner can set hermes.enabled to true.');
}

/** HTTP and YAML load here, on first use, since most calls only read the database. */
export async function connectHermes(address: HermesAddress): Promise<HermesClient> {
  const [{ HermesClient }, { connectionTo }] = await Promise.all([import('./client.js'), import('./settings.js')]);
  return new HermesClient(connectionTo(address));
}
