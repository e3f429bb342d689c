// The one registration of agents: every kind of job, by the name in its `agent` column.
import { presetAgents } from '../core/agents/acp/agents.js';
import type { Agent, AgentProgram } from '../core/agents/agent.js';
import { claude } from '../core/agents/claude/agent.js';
import { codex } from '../core/agents/codex/agent.js';
import { codexDraft } from '../core/agents/codex/draft/agent.js';
import { draft } from '../core/agents/drafts/agent.js';
import { hermes } from '../core/agents/hermes/agent.js';
import { hermesDraft } from '../core/agents/hermes/draft/agent.js';
import { opencode } from '../core/agents/opencode/agent.js';
import { opencodeDraft } from '../core/agents/opencode/draft/agent.js';
import type { OwnerSide } from '../core/agents/owner-side.js';
import type { Config } from '../core/base/config/schema.js';
import { BridgeError } from '../core/base/errors.js';
import type { Job } from '../core/jobs/job.js';
import type { Driver } from '../core/jobs/supervision.js';

export const AGENTS: Record<string, Agent> = {
  hermes: { ...hermes, draft: hermesDraft },
  codex: { ...codex, draft: codexDraft },
  opencode: { ...opencode, draft: opencodeDraft },
  claude,
  ...presetAgents,
  draft,
  ask: { supervisor: () => import('./ask/driver.js'), owner: () => import('./ask/owner.js') },
  worker: { supervisor: () => import('./worker/batch/driver.js'), owner: () => import('./worker/batch/owner.js') },
  worker_trusted: {
    supervisor: () => import('./worker/trusted/driver.js'),
    owner: () => import('./worker/trusted/owner.js'),
    couldWrite: () => true,
  },
  gateway: { supervisor: () => import('./gateway/broker/job.js'), owner: () => import('./gateway/broker/job.js') },
};

export function agentTitle(name: string): string {
  return AGENTS[name]?.title ?? name;
}

export function agentPrograms(config: Config): (AgentProgram & { title: string })[] {
  return Object.entries(AGENTS).flatMap(([name, { program }]) =>
    program ? { ...program(config), title: agentTitle(name) } : [],
  );
}

export async function loadDriver(job: Job): Promise<Driver> {
  return (await partOf(job, 'supervisor')()).driver;
}

export async function loadOwnerSide(job: Job): Promise<OwnerSide> {
  return (await partOf(job, 'owner')(job)).owner;
}

function partOf<Part extends 'supervisor' | 'owner'>({ agent }: Job, part: Part): NonNullable<Agent[Part]> {
  const found = AGENTS[agent]?.[part];
  if (found) return found;
  throw new BridgeError(
    'not_configured',
    `This version of the bridge has no agent named ${agent}.`,
    'Run the newer version.',
  );
}
