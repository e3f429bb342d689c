// The registered agents that can work in a draft.
import { agentFacts } from '../../base/bridge/agent-facts.js';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError, toBridgeError } from '../../base/errors.js';
import type { Agent } from '../agent.js';
import type { DraftAgent } from '../draft-agent.js';

export type Readiness =
  { ready: true; program: string; models: string[] } | { ready: false; reason: string; action: string };

/** By the name that the owner chooses each by. */
export function draftAgents(): Record<string, DraftAgent> {
  const agents = Object.entries(agentFacts() as Record<string, Agent>);
  return Object.fromEntries(agents.flatMap(([name, { draft }]) => (draft ? [[name, draft]] : [])));
}

export function draftAgentNamed(name: string): DraftAgent {
  const agents = draftAgents();
  if (Object.hasOwn(agents, name)) return agents[name] as DraftAgent;
  const action = `Use one of ${Object.keys(agents).sort().join(', ')}.`;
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
