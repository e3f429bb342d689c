import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { type AgentStatus, checkAgentNames, DRAFT_AGENT_NAMES, listAgents, stepsLeft } from '../owner/setup/agents.js';
import { BridgeCommand } from './command.js';
import { formatTable } from './format.js';

export type AgentList = { agents: AgentStatus[]; next: string[] };

export const agentNames = { multiple: true, ignoreStdin: true } as const;

/** The `agents` commands all end by showing the agents, and what is left to do. */
export abstract class AgentsCommand extends BridgeCommand {
  protected async showAgents(bridge: Bridge, names?: string[]): Promise<AgentList> {
    checkAgentNames(bridge, names ?? []);
    const add = `Drafts are off, since no agent is chosen. Run \`${ownerCommand(bridge.home, 'agents', 'add', 'NAME')}\`, with one of ${DRAFT_AGENT_NAMES.join(', ')}.`;
    const [agents, next] = await Promise.all([
      listAgents(bridge, names),
      bridge.config.jobs.agents.length > 0 ? stepsLeft(bridge) : [add],
    ]);
    const rows = agents.map((agent) => [
      agent.name,
      agent.chosen ? 'yes' : 'no',
      agent.ready ? `yes, at ${agent.program}` : `no. ${agent.reason} ${agent.action}`,
    ]);
    const table = rows.length > 0 ? [formatTable([['AGENT', 'CHOSEN', 'READY'], ...rows])] : [];
    this.show([...table, ...next].join('\n\n'));
    return { agents, next };
  }
}
