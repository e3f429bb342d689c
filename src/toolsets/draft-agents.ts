// Every agent that can work in a draft, by the name that the owner chooses it by.
import type { DraftAgent } from '../core/agents/draft-agent.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { toBridgeError } from '../core/base/errors.js';

export const DRAFT_AGENTS: Record<'codex' | 'opencode' | 'hermes', DraftAgent> = {
  codex: {
    planner: () => import('../core/agents/codex/draft/planner.js'),
    runner: () => import('../core/agents/codex/draft/runner.js'),
  },
  opencode: {
    planner: () => import('../core/agents/opencode/draft/planner.js'),
    runner: () => import('../core/agents/opencode/draft/runner.js'),
  },
  hermes: {
    planner: () => import('../core/agents/hermes/draft/planner.js'),
    runner: () => import('../core/agents/hermes/draft/runner.js'),
  },
};

export type Readiness =
  { ready: true; program: string; models: string[] } | { ready: false; reason: string; action: string };

/** No model is asked, so a key that the provider would refuse counts as ready. */
export async function draftReadiness(agent: DraftAgent, bridge: Bridge): Promise<Readiness> {
  const { planner } = await agent.planner();
  try {
    const program = planner.locate(bridge);
    return { ready: true, program, models: await planner.models(program) };
  } catch (cause) {
    const { message, action } = toBridgeError(cause);
    return { ready: false, reason: message, action };
  }
}
