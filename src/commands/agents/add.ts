import { Args } from '@oclif/core';
import { type AgentList, AgentsCommand, agentNames } from '../../cli/agents-command.js';
import { printWarning } from '../../cli/output.js';
import { addAgents, obstacleForClients, otherOnPath, PASS_VARIABLES } from '../../owner/setup/agents.js';

export default class AgentsAdd extends AgentsCommand {
  static override summary = 'Let an agent work in drafts: sandboxed copies of your workspaces.';
  static override description =
    'It finds the program on PATH and stores its place. The first agent that you add is the default.';
  static override examples = ['bridge agents add codex', 'bridge agents add hermes codex'];

  static override args = { names: Args.string({ ...agentNames, required: true, description: 'The agents.' }) };

  async run(): Promise<AgentList> {
    const { bridge, args } = await this.open(AgentsAdd);
    await addAgents(bridge, args.names);
    const list = await this.showAgents(bridge);
    for (const name of new Set(args.names)) {
      const other = await otherOnPath(bridge, name);
      if (other) printWarning(`${name}: ${other}`);
    }
    for (const { name } of list.agents.filter(({ name, ready }) => ready && args.names.includes(name))) {
      const obstacle = await obstacleForClients(bridge, name);
      if (obstacle) printWarning(`${name}: ${obstacle} ${PASS_VARIABLES}`);
    }
    return list;
  }
}
