import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { Check } from '../../../core/base/check.js';

export async function workerChecks(bridge: Bridge): Promise<Check[]> {
  if (!bridge.config.toolsets.includes('worker')) return [];
  return (await (await import('./examine.js')).examineWorker(bridge)).checks;
}
