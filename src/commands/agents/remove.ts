import { Args } from '@oclif/core';
import { type AgentList, AgentsCommand, agentNames } from '../../cli/agents-command.js';
import { removeAgents } from '../../owner/setup/agents.js';

export default class AgentsRemove extends AgentsCommand {
  static override summary = 'Take an agent off the list. Its running jobs and waiting drafts stay.';
  static override description = "Codex's own tools in the core toolset go by codex.enabled, and not by this list.";
  static override examples = ['bridge agents remove hermes'];

  static override args = { names: Args.string({ ...agentNames, required: true, description: 'The agents.' }) };

  async run(): Promise<AgentList> {
    const { bridge, args } = await this.open(AgentsRemove);
    const removed = removeAgents(bridge, args.names);
    this.show(removed ? `Removed ${args.names.join(', ')}.\n` : 'Nothing changed: that agent was not chosen.\n');
    return this.showAgents(bridge);
  }
}
