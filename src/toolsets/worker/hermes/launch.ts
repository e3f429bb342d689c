// How a job's Hermes is set up and started.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import type { Environment } from '../../../core/os/environment.js';
import { findOnPath } from '../../../core/os/search-path.js';
import { guardLaunch, type Launch } from '../../../core/os/start.js';
import { FAMILY_VARIABLE } from '../../../core/os/terminate.js';
import { INSPECTION_TOOLSET } from '../inspect/names.js';
import type { WorkerJob } from '../job.js';
import { writeHermesHome } from './home.js';

/** What the job's model may do. With `exactTools`, the job fails unless Hermes offers just those. */
export type Powers = { toolsets: string[]; exactTools: string[] | null; network: boolean };

export type Wiring = { folder: string; port: number; key: string; gateOrigin: string; gateToken: string };

export function prepareLaunch(run: Supervision<WorkerJob>, powers: Powers, wiring: Wiring): Launch {
  const { job } = run;
  const env = {
    ...writeHermesHome(wiring.folder, settingsFor(run, powers, wiring)),
    ...(!powers.network && deadEndProxy(wiring.gateOrigin)),
    ...(powers.exactTools && withoutCertificates(wiring.folder)),
    [FAMILY_VARIABLE]: job.id,
  };
  const hermes = guardLaunch({ file: job.spec.binary, args: ['gateway', 'run'], env, cwd: wiring.folder });
  // With this the kernel ends Hermes when its supervisor dies. Without it, the next supervisor does.
  const setpriv = findOnPath('setpriv');
  return setpriv ? { ...hermes, file: setpriv, args: ['--pdeathsig', 'KILL', hermes.file, ...hermes.args] } : hermes;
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
    // Left on, it would swap the tools for three of its own that search for them.
    tools: { tool_search: { enabled: 'off' } },
    agent: { max_turns: maxSteps, api_max_retries: 2, environment_probe: false },
    // A batch has no tool that asks, and a trusted task was approved as a whole.
    approvals: { mode: 'off' },
    terminal: { cwd: job.workspace ?? wiring.folder, home_mode: 'real' },
    kanban: { dispatch_in_gateway: false },
  };
}

/** The gate proxies nothing, so a download that a newer Hermes adds gets nowhere. A command can ignore this. */
function deadEndProxy(origin: string): Environment {
  const variables = { http_proxy: origin, https_proxy: origin, no_proxy: '127.0.0.1,localhost' };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => [
      [name, value],
      [name.toUpperCase(), value],
    ]),
  );
}

/**
 * Hermes parses a whole bundle of certificates several times for each conversation, which is most of what one costs.
 * A batch's Hermes speaks only plain HTTP, to the gate. It gets a bundle of one, since an empty one is an error.
 */
function withoutCertificates(folder: string): Environment {
  const bundle = join(folder, 'certificates.pem');
  writeFileSync(bundle, String(rootCertificates[0]));
  return { SSL_CERT_FILE: bundle, HERMES_SKIP_SSL_GUARD: '1' };
}
