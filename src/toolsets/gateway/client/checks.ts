import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../../core/base/check.js';
import { toBridgeError } from '../../../core/base/errors.js';
import { type PeerPolicy, policySchema, Refusal } from '../common/contract.js';
import { pinnedCertificate } from '../common/pairing.js';
import { verifyQueueSchema } from './codex-queue.js';
import { Link } from './link.js';
import { readPaired } from './paired.js';
import { daemonStatus } from './remote.js';

/** Checks each step from this machine to Hermes, over a connection of its own. It submits nothing. */
export async function clientChecks(bridge: Bridge): Promise<Check[]> {
  return [
    ...(await linkChecks(bridge)),
    await check('gateway daemon', () => describeDaemon(bridge)),
    await check('gateway delivery', () => describeDelivery(bridge)),
  ];
}

/** Stops at the first step that fails, since the later ones would only repeat it. */
async function linkChecks(bridge: Bridge): Promise<Check[]> {
  const checks: Check[] = [];
  const pass = (name: string, detail: string): unknown =>
    checks.push({ name: `gateway ${name}`, status: 'PASS', detail });
  let step = 'pairing';
  try {
    const { route, pairing } = readPaired(bridge);
    step = route.ssh.host ? 'ssh' : 'tls';
    const link = await Link.open(bridge, route, pairing);
    if (route.ssh.host) pass('ssh', `${route.ssh.host} is known, and forwards a port`);
    step = 'tls';
    const answer = await link
      .get('/v1/peer-policy', policySchema)
      .catch((error: unknown) => (error instanceof Refusal ? error : Promise.reject(error)))
      .finally(() => link.close());
    const pinned = pinnedCertificate(pairing);
    pass(
      'tls',
      pinned ? `the pinned certificate, valid until ${pinned.validTo}` : 'a certificate from a trusted authority',
    );
    step = 'broker';
    if (answer instanceof Refusal) throw answer;
    pass('broker', `${route.url} knows this machine as ${pairing.device}`);
    return [...checks, await check('gateway peer policy', () => describePolicy(answer))];
  } catch (error) {
    const { message, action } = toBridgeError(error);
    return [...checks, { name: `gateway ${step}`, status: 'FAIL', detail: message, fix: action }];
  }
}

export function describePolicy({ peer, policy, context_limit, window_seconds }: PeerPolicy): Exclude<Finding, string> {
  if (peer?.reachable === false) {
    return { status: 'FAIL', detail: `On the server: ${peer.detail}`, fix: 'Run `bridge doctor` there.' };
  }
  const answers = peer?.detail ?? 'The broker answers';
  if (policy !== 'sliding_window')
    return { status: 'WARN', detail: `${answers}, which may cap a conversation's turns` };
  return {
    status: 'PASS',
    detail: `${answers}; ${context_limit} operations a conversation start in ${window_seconds} s`,
  };
}

async function describeDaemon(bridge: Bridge): Promise<Finding> {
  const status = await daemonStatus(bridge);
  if (!status) return 'not running; the tools start it';
  const detail = `pid ${status.pid}, ${status.unfinished} unfinished`;
  return status.problem ? { status: 'WARN', detail: `${detail}, offline: ${status.problem}` } : detail;
}

async function describeDelivery(bridge: Bridge): Promise<Finding> {
  if (!bridge.config.gateway.client.native_delivery) return { status: 'UNSUPPORTED', detail: 'switched off' };
  try {
    await verifyQueueSchema(bridge);
    return 'Codex can queue a pointer to a late result';
  } catch (error) {
    return { status: 'UNSUPPORTED', detail: `${toBridgeError(error).message} gateway_get still reads late results.` };
  }
}
