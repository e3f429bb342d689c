import { Args } from '@oclif/core';
import { type AgentList, AgentsCommand, agentNames } from '../../cli/agents-command.js';
import { checkAgentNames, removeAgents } from '../../owner/setup/agents.js';
import { leftBehind } from '../../owner/setup/custom-agents.js';

export default class AgentsRemove extends AgentsCommand {
  static override summary = 'Take an agent off the list. Its running jobs and waiting drafts stay.';
  static override description = "Codex's own tools in the core toolset go by codex.enabled, and not by this list.";
  static override examples = ['bridge agents remove hermes'];

  static override args = { agents: Args.string({ ...agentNames, required: true, description: 'The agents.' }) };

  async run(): Promise<AgentList> {
    const { bridge, args } = await this.open(AgentsRemove);
    checkAgentNames(bridge, args.agents);
    const removed = removeAgents(bridge, args.agents);
    this.show(removed ? `Removed ${args.agents.join(', ')}.\n` : 'Nothing changed: that agent was not chosen.\n');
    for (const name of new Set(args.agents)) {
      const left = leftBehind(bridge, name);
      if (left) this.show(`${left}\n`);
    }
    return this.showAgents(bridge);
  }
}
