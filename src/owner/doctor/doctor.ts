import type { HermesHealth } from '../../core/agents/hermes/health.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, noneFailed } from '../../core/base/check.js';
import { AGENTS, agentTitle } from '../../toolsets/agents.js';
import { isJobsAlone } from '../setup/agents.js';
import { clientChecks } from './clients.js';
import { draftChecks } from './drafts.js';
import { hermesChecks } from './hermes.js';
import { configCheck, databaseCheck, privacyCheck } from './home.js';
import { jobChecks } from './jobs.js';
import { commandCheck, nodeCheck } from './machine.js';
import { pageChecks } from './page.js';
import { searchChecks } from './search.js';
import { searchPathChecks } from './search-path.js';
import { serviceChecks } from './services.js';
import { sizeCheck } from './size.js';
import { tunnelChecks } from './tunnel.js';
import { workspaceChecks } from './workspaces.js';
import { worstCase } from './worst.js';

/** When Hermes is healthy, the report also has the fields of `hermes_health`, as hermes-mcp-bridge's doctor did. */
export type DoctorReport = Partial<Omit<HermesHealth, 'ok'>> & {
  ok: boolean;
  checks: Check[];
  /** The worst that a client can do with this config. Missing if the config cannot be read. */
  worst_case?: string;
};

type Examination = (bridge: Bridge) => Promise<Check[]>;

/** The checks of each feature. A feature that is switched off returns none. */
const FEATURES: Record<string, Examination> = {
  Drafts: draftChecks,
  Search: searchChecks,
  Workspaces: workspaceChecks,
  PATH: searchPathChecks,
  Clients: clientChecks,
  Tunnel: tunnelChecks,
  Services: serviceChecks,
  Page: pageChecks,
  'Disk use': async ({ home }) => [await sizeCheck(home)],
  Notifications: async (bridge) => (await import('../../core/jobs/checks.js')).notifyChecks(bridge),
  'Sign-in': async (bridge) => (await import('../auth/checks.js')).authChecks(bridge),
  Operator: async (bridge) => (await import('../../toolsets/operator/health/checks.js')).operatorChecks(bridge),
  Worker: async (bridge) => (await import('../../toolsets/worker/health/checks.js')).workerChecks(bridge),
  Gateway: async (bridge) => (await import('../../toolsets/gateway/checks.js')).gatewayChecks(bridge),
};

export async function runDoctor(bridge: Bridge): Promise<DoctorReport> {
  // Check file permissions first: opening the database would silently correct one of them.
  const privacy = await privacyCheck(bridge.home);
  const [config, database] = [await configCheck(bridge), await databaseCheck(bridge)];
  const checks = [await nodeCheck(), await commandCheck(bridge.home), config, privacy, database];
  if (config.status === 'FAIL') return { ok: false, checks };

  // Check jobs before clients: a client check starts `serve`, which would replace lost supervisors unreported.
  if (database.status !== 'FAIL') checks.push(...(await examine('Jobs', jobChecks, bridge)));
  // With `jobs` alone, no tool reaches Hermes's server or runs an agent in place.
  const inPlace = !isJobsAlone(bridge.config.toolsets);
  const [hermes, ...others] = await Promise.all([
    inPlace ? hermesChecks(bridge) : { checks: [], health: undefined },
    ...Object.entries(inPlace ? AGENTS : {}).map(([name, { checks }]) =>
      checks ? examine(agentTitle(name), checks, bridge) : [],
    ),
    ...Object.entries(FEATURES).map(([name, examination]) => examine(name, examination, bridge)),
  ]);
  checks.push(...hermes.checks, ...others.flat());
  return { ...hermes.health, ok: noneFailed(checks), checks, worst_case: worstCase(bridge) };
}

/** Applies every repair, even after one has failed, and returns the failures. */
export async function applyRepairs({ checks }: DoctorReport): Promise<Check[]> {
  const outcomes: Check[] = [];
  for (const { name, repair } of checks) {
    if (repair) outcomes.push(await check(`${name} repair`, async () => (await repair.apply()) ?? repair.summary));
  }
  return outcomes.filter(({ status }) => status !== 'PASS');
}

/** An examination that throws is one failed check, and does not hide the others. */
function examine(name: string, examination: Examination, bridge: Bridge): Promise<Check[]> {
  return examination(bridge).catch(async (error) => [await check(name, () => Promise.reject(error))]);
}
