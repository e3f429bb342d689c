// How a job's Hermes is set up and started.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import type { AgentLaunch } from '../../../core/jobs/launch.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import { basicEnvironment, type Environment } from '../../../core/os/environment.js';
import { FAMILY_VARIABLE } from '../../../core/os/terminate.js';
import { INSPECTION_TOOLSET } from '../inspect/names.js';
import type { WorkerJob } from '../job.js';
import { writeHermesHome } from './home.js';

/** What the job's model may do. With `exactTools`, the job fails unless Hermes offers just those. */
export type Powers = { toolsets: string[]; exactTools: string[] | null; network: boolean; writes: string[] };

export type Wiring = { folder: string; port: number; key: string; gateOrigin: string; gateToken: string };

export function hermesLaunch(run: Supervision<WorkerJob>, powers: Powers, wiring: Wiring): AgentLaunch {
  // XDG variables would lead Hermes back into the owner's home.
  const variables = Object.fromEntries(Object.entries(basicEnvironment()).filter(([name]) => !name.startsWith('XDG_')));
  // The gate forwards no proxy request, so a download that a newer Hermes adds gets nowhere.
  const proxy = powers.network ? undefined : wiring.gateOrigin;
  return {
    workFolder: wiring.folder,
    access: { sandbox: 'none', variables, writes: powers.writes, proxy },
    diesWithSupervisor: true,
    command: () => ({
      file: run.job.spec.binary,
      args: ['gateway', 'run'],
      env: {
        ...writeHermesHome(wiring.folder, settingsFor(run, powers, wiring)),
        ...(powers.exactTools && withoutCertificates(wiring.folder)),
      },
    }),
  };
}

function settingsFor({ runtime, job }: Supervision<WorkerJob>, { toolsets }: Powers, wiring: Wiring): JsonObject {
  const { server, maxSteps } = job.spec;
  const inspects = toolsets.includes(INSPECTION_TOOLSET);
  const inspector = {
    command: process.execPath,
    args: [join(INSTALL_ROOT, 'bin/run.js'), 'worker', 'tools', job.id, '--home', runtime.home.root],
    env: { [FAMILY_VARIABLE]: job.id },
    tools: { resources: false, prompts: false },
  };
  return {
    model: {
      provider: 'custom',
      default: server.model,
      base_url: `${wiring.gateOrigin}/v1`,
      api_key: wiring.gateToken,
      context_length: server.contextLength,
    },
    platforms: { api_server: { enabled: true, extra: { host: '127.0.0.1', port: wiring.port, key: wiring.key } } },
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
 * cost of a conversation, and a batch's Hermes only speaks plain HTTP, to the gate.
 */
function withoutCertificates(folder: string): Environment {
  const bundle = join(folder, 'certificates.pem');
  writeFileSync(bundle, String(rootCertificates[0]));
  return { SSL_CERT_FILE: bundle, HERMES_SKIP_SSL_GUARD: '1' };
}
