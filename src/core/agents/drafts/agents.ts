// The registered agents that can work in a draft.
import { agentFacts } from '../../base/bridge/agent-facts.js';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError, toBridgeError } from '../../base/errors.js';
import { digString } from '../../base/text/json.js';
import { customAgent, loadAcpRunner } from '../acp/agents.js';
import type { Agent } from '../agent.js';
import type { DraftAgent, DraftPlanner, DraftRunner } from '../draft-agent.js';
import type { DraftSpec } from './job.js';

export type Readiness =
  { ready: true; program: string; models: string[] } | { ready: false; reason: string; action: string };

/** By the name that the owner chooses each by. */
export function draftAgents(): Record<string, DraftAgent> {
  const agents = Object.entries(agentFacts() as Record<string, Agent>);
  return Object.fromEntries(agents.flatMap(([name, { draft }]) => (draft ? [[name, draft]] : [])));
}

/** A registered agent, or one that the owner has defined. */
export function findDraftAgent(name: string, bridge: Bridge): DraftAgent | undefined {
  const agents = draftAgents();
  return Object.hasOwn(agents, name) ? agents[name] : customAgent(name, bridge);
}

export function draftAgentNamed(name: string, bridge: Bridge): DraftAgent {
  return findDraftAgent(name, bridge) ?? refuseAgent(name);
}

export async function plannerOf(name: string, bridge: Bridge): Promise<DraftPlanner> {
  return (await draftAgentNamed(name, bridge).planner()).planner;
}

/** It needs no config, so a job outlives its agent's definition. Undefined if this version lacks the agent. */
export async function findRunner({ agent, plan }: Pick<DraftSpec, 'agent' | 'plan'>): Promise<DraftRunner | undefined> {
  const load = digString(plan, 'protocol') === 'acp' ? loadAcpRunner : draftAgents()[agent]?.runner;
  return (await load?.())?.runner;
}

export async function runnerOf(spec: Pick<DraftSpec, 'agent' | 'plan'>): Promise<DraftRunner> {
  return (await findRunner(spec)) ?? refuseAgent(spec.agent);
}

function refuseAgent(name: string): never {
  const action = `Use one of ${Object.keys(draftAgents()).sort().join(', ')}.`;
  throw new BridgeError('invalid_argument', `No agent named ${JSON.stringify(name)} can work in a draft.`, action);
}

/** No model is asked, so a key that the provider would refuse counts as ready. */
export async function draftReadiness(agent: DraftAgent, bridge: Bridge): Promise<Readiness> {
  const { planner } = await agent.planner();
  try {
    const program = planner.locate(bridge);
    return { ready: true, program, models: await planner.models(program, bridge) };
  } catch (cause) {
    const { message, action } = toBridgeError(cause);
    return { ready: false, reason: message, action };
  }
}
