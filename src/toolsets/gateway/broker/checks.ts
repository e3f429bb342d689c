import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../../core/base/check.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { accepts } from '../../../core/os/http/ports.js';
import { withLedger } from '../ledger/ledger.js';
import { unfinishedOperations } from '../ledger/snapshots.js';
import { readCertificate } from './init.js';

const RENEW_WITHIN_MS = 30 * 86_400_000;

export async function brokerChecks(bridge: Bridge): Promise<Check[]> {
  const ownTls = bridge.config.gateway.broker.tls === 'own';
  return [
    await check('gateway ledger', () => describeLedger(bridge)),
    ...(ownTls ? [await check('gateway certificate', () => describeCertificate(bridge))] : []),
    await check('gateway listener', () => describeListener(bridge)),
  ];
}

function describeLedger(bridge: Bridge): Promise<Finding> {
  return withLedger(bridge, async (ledger) => {
    const unfinished = await unfinishedOperations(ledger);
    const unknown = unfinished.filter(({ state }) => state === 'outcome_unknown').length;
    const detail = `${ledger.engine.name}, and the keys fit; ${unfinished.length} unfinished`;
    if (unknown === 0) return detail;
    const fix = 'See `bridge gateway operations`, then `bridge gateway clear ID`.';
    return { status: 'WARN', detail: `${detail}, ${unknown} of unknown outcome`, fix };
  });
}

function describeCertificate(bridge: Bridge): Finding {
  const { validTo } = readCertificate(bridge);
  const left = Date.parse(validTo) - Date.now();
  if (left > RENEW_WITHIN_MS) return `valid until ${validTo}`;
  const fix =
    'Remove state/gateway/tls.crt, run `bridge gateway init`, restart the broker, then revoke and add each device.';
  return { status: left > 0 ? 'WARN' : 'FAIL', detail: `valid only until ${validTo}`, fix };
}

async function describeListener({ home, config }: Bridge): Promise<Finding> {
  const { host, port } = config.gateway.broker;
  if (await accepts(host, port)) return `port ${port} is open`;
  const detail = `Nothing listens on port ${port}: the broker is stopped, or stands by.`;
  return { status: 'WARN', detail, fix: ownerCommand(home, 'gateway', 'broker') };
}
