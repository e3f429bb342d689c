import { Args } from '@oclif/core';
import { type AgentList, AgentsCommand, agentNames } from '../../cli/agents-command.js';
import { removeAgents } from '../../owner/setup/agents.js';

export default class AgentsRemove extends AgentsCommand {
  static override summary = 'Give an agent no more drafts. Its running jobs and waiting drafts stay.';
  static override examples = ['bridge agents remove hermes'];

  static override args = { names: Args.string({ ...agentNames, required: true, description: 'The agents.' }) };

  async run(): Promise<AgentList> {
    const { args, flags } = await this.parse(AgentsRemove);
    const bridge = this.open(flags);
    const removed = removeAgents(bridge, args.names);
    this.show(removed ? `Removed ${args.names.join(', ')}.\n` : 'Nothing changed: that agent was not chosen.\n');
    return this.showAgents(bridge);
  }
}
