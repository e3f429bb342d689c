// How a job's Hermes is set up and started.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import type { AgentLaunch, Command } from '../../../core/jobs/launch.js';
import type { ModelRelay } from '../../../core/jobs/relay/relay.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import { basicEnvironment, type Environment } from '../../../core/os/environment.js';
import { freePort } from '../../../core/os/http/ports.js';
import { FAMILY_VARIABLE } from '../../../core/os/terminate.js';
import { INSPECTION_TOOLSET } from '../inspect/names.js';
import type { WorkerJob } from '../job.js';
import { writeHermesHome } from './home.js';

/**
 * What the job's model may do. With `exactTools`, the job fails unless Hermes offers just those. They all run outside
 * Hermes, so such a Hermes loses nothing in the sandbox.
 */
export type Powers = { toolsets: string[]; exactTools: string[] | null; network: boolean; writes: string[] };

/** `key` opens Hermes's API, and `gateToken` the relay. */
export type Wiring = { folder: string; key: string; relay: ModelRelay; gateToken: string };

/** Where a Hermes runs. Its API answers at the host's `port` until `close`. */
export type Placement = { launch: AgentLaunch; port: number; close(): void };

type Inspector = { command: string; args: string[]; env?: Environment };

/** How things are reached from where Hermes runs. */
type Addresses = { apiPort: number; relayOrigin: string; inspector: Inspector };

export async function placeOnHost(run: Supervision<WorkerJob>, powers: Powers, wiring: Wiring): Promise<Placement> {
  const [relayOrigin, apiPort] = [await wiring.relay.listenOnLoopback(), await freePort()];
  // XDG variables would lead Hermes back into the owner's home.
  const variables = Object.fromEntries(Object.entries(basicEnvironment()).filter(([name]) => !name.startsWith('XDG_')));
  // The relay forwards no proxy request, so a download that a newer Hermes adds gets nowhere.
  const proxy = powers.network ? undefined : relayOrigin;
  const launch: AgentLaunch = {
    workFolder: wiring.folder,
    access: { sandbox: 'none', variables, writes: powers.writes, proxy },
    diesWithSupervisor: true,
    command: () => hermesCommand(run, powers, wiring, { apiPort, relayOrigin, inspector: inspectorOf(run) }),
  };
  return { launch, port: apiPort, close() {} };
}

/** Also writes Hermes's home. */
export function hermesCommand(
  run: Supervision<WorkerJob>,
  powers: Powers,
  wiring: Wiring,
  addresses: Addresses,
): Command {
  const env = {
    ...writeHermesHome(wiring.folder, settingsFor(run, powers, wiring, addresses)),
    ...(powers.exactTools && withoutCertificates(join(wiring.folder, 'home'))),
  };
  return { file: run.job.spec.binary, args: ['gateway', 'run'], env };
}

export function inspectorOf({ runtime, job }: Supervision<WorkerJob>): Inspector {
  const args = [join(INSTALL_ROOT, 'bin/run.js'), 'worker', 'tools', job.id, '--home', runtime.home.root];
  return { command: process.execPath, args, env: { [FAMILY_VARIABLE]: job.id } };
}

function settingsFor(
  { job }: Supervision<WorkerJob>,
  { toolsets }: Powers,
  wiring: Wiring,
  addresses: Addresses,
): JsonObject {
  const { server, maxSteps } = job.spec;
  const inspects = toolsets.includes(INSPECTION_TOOLSET);
  const inspector = { ...addresses.inspector, tools: { resources: false, prompts: false } };
  return {
    model: {
      provider: 'custom',
      default: server.model,
      base_url: `${addresses.relayOrigin}/v1`,
      api_key: wiring.gateToken,
      context_length: server.contextLength,
    },
    platforms: {
      api_server: { enabled: true, extra: { host: '127.0.0.1', port: addresses.apiPort, key: wiring.key } },
    },
    platform_toolsets: { api_server: inspects ? toolsets : [...toolsets, 'no_mcp'] },
    mcp_servers: inspects ? { [INSPECTION_TOOLSET]: inspector } : {},
    // Tool search would replace our tools with three of Hermes's own that search for them.
    tools: { tool_search: { enabled: 'off' } },
    agent: { max_turns: maxSteps, api_max_retries: 2, environment_probe: false },
    // A batch has no tool that needs approval, and a trusted task was approved as a whole.
    approvals: { mode: 'off' },
    terminal: { cwd: job.workspace ?? wiring.folder, home_mode: 'real' },
    kanban: { dispatch_in_gateway: false },
  };
}

/**
 * Gives Hermes a bundle of one certificate, since an empty bundle is an error. Parsing the full bundle is most of the
 * cost of a conversation, and a batch's Hermes only speaks plain HTTP, to the relay.
 */
function withoutCertificates(folder: string): Environment {
  const bundle = join(folder, 'certificates.pem');
  writeFileSync(bundle, String(rootCertificates[0]));
  return { SSL_CERT_FILE: bundle, HERMES_SKIP_SSL_GUARD: '1' };
}
