import { Args } from '@oclif/core';
import { type AgentList, AgentsCommand, agentNames } from '../../cli/agents-command.js';

export default class AgentsList extends AgentsCommand {
  static override summary = 'Show the agents that work in drafts, and whether each is ready.';
  static override description = 'No model is called, so a key that the provider would refuse counts as ready.';
  static override examples = ['bridge agents list', 'bridge agents list hermes'];

  static override args = {
    agents: Args.string({ ...agentNames, description: 'Default: those that you have chosen.' }),
  };

  async run(): Promise<AgentList> {
    const { bridge, args } = await this.open(AgentsList);
    return this.showAgents(bridge, args.agents?.length ? args.agents : undefined);
  }
}
