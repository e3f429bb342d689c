// What a supervisor does for a running job: relay its model, pass on allowed hosts, and watch its disk.
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../../base/attempt.js';
import { steadyMs } from '../../base/clock.js';
import { ownerCommand } from '../../base/config/owner-command.js';
import type { Home } from '../../base/home.js';
import { MIB } from '../../base/text/sizes.js';
import { ModelRelay } from '../../jobs/relay/relay.js';
import type { Route } from '../../jobs/relay/route.js';
import type { Supervision } from '../../jobs/supervision.js';
import { listenForSandbox, measureSandbox } from '../../os/sandbox/folder.js';
import { localPorts, serveLocalPort } from '../../os/sandbox/local-ports.js';
import { MAX_REPORTED, startProxy } from '../../os/sandbox/proxy.js';
import { PROXY } from '../../os/sandbox/sandbox.js';
import { readCopy } from '../../workspace/drafts/layout.js';
import { noteTrouble, warn } from '../draft-verdict.js';
import type { DraftJob, DraftReport } from './job.js';

export const RELAY = { name: 'relay', port: 13129 } as const;

const MEASURE_EVERY_MS = 2000;
/** A large folder takes long to measure. The pause is this many times as long, which bounds the load. */
const MEASURE_PAUSE_FACTOR = 10;

export type Services = { overrun(): DraftReport['overrun'] | undefined; close(): Promise<void> };

export function portsOf(job: DraftJob): Record<string, number> {
  return { [RELAY.name]: RELAY.port, ...Object.fromEntries(localPortsOf(job).map(([name, { port }]) => [name, port])) };
}

/** After a supervisor was lost, the new services take over its sockets and go on from the counts that it stored. */
export async function startServices(run: Supervision<DraftJob>, route: Route): Promise<Services> {
  const { job } = run;
  const { report } = job;
  const sandbox = { folder: job.spec.sandboxFolder };
  const relay = new ModelRelay(route, {
    spent: report.spent,
    onTurn(trouble) {
      if (!trouble && !report.trouble) return;
      noteTrouble(report, trouble);
      // At once, so that the next supervisor does not judge by a trouble that has passed. A later save makes up for a failure.
      attempt(() => run.save());
    },
  });
  report.spent = relay.spent;
  await listenForSandbox(sandbox, RELAY.name, relay.server);

  const allowed = allowedHosts(run.runtime.home, job);
  const proxy = await startProxy(sandbox, { allowed, onRefused: (pattern) => noteRefused(run, pattern) });
  const ports = await Promise.all(localPortsOf(job).map((port) => serveLocalPort(sandbox, port, allowed)));
  const ended = new AbortController();
  void watchDisk(run, ended.signal);
  return {
    overrun() {
      const { exhausted } = relay;
      if (exhausted)
        report.overrun ??= { reason: 'budget_exceeded', cause: `${exhausted.message} ${exhausted.action}` };
      return report.overrun;
    },
    async close() {
      ended.abort();
      for (const server of [relay, ...ports]) server.close();
      await proxy.close();
    },
  };
}

function noteRefused(run: Supervision<DraftJob>, pattern: string): void {
  const { report, workspace } = run.job;
  report.refusedHosts = [...new Set([...(report.refusedHosts ?? []), pattern])].slice(0, MAX_REPORTED);
  const command = ownerCommand(run.runtime.home, 'workspace', 'allow', workspace, ...report.refusedHosts);
  const message = `The job was refused hosts that it asked for. If the owner trusts them, this allows them: ${command}`;
  warn(report, { code: 'hosts_refused', message });
  run.announce();
}

function localPortsOf({ spec }: DraftJob): Parameters<typeof serveLocalPort>[1][] {
  return Object.entries(localPorts(spec.allowedHosts, [RELAY.port, PROXY.port]));
}

/** The config as it is now, or as it last was if it has become unreadable. Most jobs never ask, and never load that code. */
function allowedHosts(home: Home, { spec, workspace }: DraftJob): () => Promise<string[]> {
  let hosts = spec.allowedHosts;
  let reader: Promise<() => string[]> | undefined;
  return async () => {
    reader ??= import('./settings.js').then(({ watchHosts }) => watchHosts(home, workspace));
    hosts = await reader.then((read) => read()).catch(() => hosts);
    return hosts;
  };
}

async function watchDisk({ runtime, job }: Supervision<DraftJob>, ended: AbortSignal): Promise<void> {
  const { sandboxFolder: folder, support, caps } = job.spec;
  let pauseMs = MEASURE_EVERY_MS;
  while (!job.report.overrun) {
    await sleep(pauseMs);
    if (ended.aborted) return;
    const began = steadyMs();
    // Read each time, since a new copy's facts are stored only after this watch has begun.
    const mounts = attempt(() => readCopy(runtime.home, job.sessionId))?.mounts ?? [];
    // A measurement that fails is tried again. The job's files come and go meanwhile.
    const bytes = await measureSandbox({ folder, mounts, support }).catch(() => 0);
    pauseMs = Math.max(MEASURE_EVERY_MS, (steadyMs() - began) * MEASURE_PAUSE_FACTOR);
    if (ended.aborted || bytes <= caps.diskBytes) continue;
    const cause = `It was stopped, because its files grew past ${caps.diskBytes / MIB} MiB. The owner can raise jobs.max_disk_mib.`;
    job.report.overrun = { reason: 'disk_limit_exceeded', cause };
  }
}
