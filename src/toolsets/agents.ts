// Every kind of job, by the name in its `agent` column.
import type { Agent } from '../core/agents/agent.js';
import type { OwnerSide } from '../core/agents/owner-side.js';
import { BridgeError } from '../core/base/errors.js';
import type { Job } from '../core/jobs/job.js';
import type { Driver } from '../core/jobs/supervision.js';

const AGENTS: Record<string, Agent> = {
  hermes: {
    supervisor: () => import('../core/agents/hermes/driver.js'),
    owner: () => import('../core/agents/hermes/owner.js'),
  },
  codex: {
    supervisor: () => import('../core/agents/codex/driver.js'),
    owner: () => import('../core/agents/codex/owner.js'),
  },
  opencode: {
    supervisor: () => import('../core/agents/opencode/driver.js'),
    owner: () => import('../core/agents/opencode/owner.js'),
  },
  ask: { supervisor: () => import('./ask/driver.js'), owner: () => import('./ask/owner.js') },
  worker: { supervisor: () => import('./worker/batch/driver.js'), owner: () => import('./worker/batch/owner.js') },
  worker_trusted: {
    supervisor: () => import('./worker/trusted/driver.js'),
    owner: () => import('./worker/trusted/owner.js'),
  },
  gateway: { supervisor: () => import('./gateway/broker/job.js'), owner: () => import('./gateway/broker/job.js') },
};

export function agentNames(): string[] {
  return Object.keys(AGENTS);
}

export async function loadDriver(job: Job): Promise<Driver> {
  return (await agentOf(job).supervisor()).driver;
}

export async function loadOwnerSide(job: Job): Promise<OwnerSide> {
  return (await agentOf(job).owner()).owner;
}

function agentOf({ agent }: Job): Agent {
  const found = AGENTS[agent];
  if (found) return found;
  throw new BridgeError(
    'not_configured',
    `This version of the bridge has no agent named ${agent}.`,
    'Run the newer version.',
  );
}
