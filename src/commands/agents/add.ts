import { text } from 'node:stream/consumers';
import { Args, Flags } from '@oclif/core';
import { type AgentList, AgentsCommand, agentNames } from '../../cli/agents-command.js';
import { repeatable } from '../../cli/flags.js';
import { printWarning } from '../../cli/output.js';
import { askSecret } from '../../cli/prompts.js';
import { MODEL_APIS } from '../../core/base/config/sections/jobs.js';
import { replaceKey } from '../../owner/setup/agent-keys.js';
import {
  addAgents,
  checkAgentNames,
  DRAFT_AGENT_NAMES,
  obstacleForClients,
  otherOnPath,
  PASS_VARIABLES,
} from '../../owner/setup/agents.js';
import { defineAgent, obstacleInSandbox } from '../../owner/setup/custom-agents.js';

const ofCommand = { dependsOn: ['command'], helpGroup: 'ACP AGENT' };

export default class AgentsAdd extends AgentsCommand {
  static override summary = 'Let an agent work in drafts: sandboxed copies of your workspaces.';
  static override description =
    'It finds the program on PATH and stores its place. The first agent that you add is the default. ' +
    'With --command it defines an agent that speaks the Agent Client Protocol, in place of any of that name. ' +
    "In --command and --env, {url}, {key} and {model} become the relay's address, a stand-in key and the job's model.";
  static override examples = [
    'bridge agents add codex',
    'bridge agents add claude --save-key',
    'bridge agents add gemini qwen',
    'bridge agents add mine --command "my-agent acp" --url https://api.example.com/v1 --model coder --save-key',
  ];

  static override args = {
    agents: Args.string({
      ...agentNames,
      required: true,
      description: `Any of ${DRAFT_AGENT_NAMES.join(', ')}, or a name of your own.`,
    }),
  };

  static override flags = {
    command: Flags.string({
      ...ofCommand,
      dependsOn: ['url', 'model'],
      helpValue: 'LINE',
      summary: 'Starts the agent as an ACP server. No shell runs it.',
    }),
    url: Flags.string({ ...ofCommand, helpValue: 'URL', summary: "The address of its model's provider." }),
    api: Flags.option({ ...ofCommand, options: MODEL_APIS, summary: 'The API at that address. Default: openai.' })(),
    model: Flags.string({
      ...ofCommand,
      ...repeatable,
      helpValue: 'NAME',
      summary: 'A model to offer. The first is the default.',
    }),
    'save-key': Flags.boolean({
      exclusive: ['key-env'],
      summary: 'Ask for the key, or read it from stdin, and save it in the home. For claude, or an agent of your own.',
    }),
    'key-env': Flags.string({ ...ofCommand, helpValue: 'NAME', summary: 'Read the key from this variable instead.' }),
    env: Flags.string({
      ...ofCommand,
      ...repeatable,
      helpValue: 'NAME=VALUE',
      summary: 'A further variable for the agent.',
    }),
    mode: Flags.string({ ...ofCommand, helpValue: 'ID', summary: 'The session mode to set before each prompt.' }),
    share: Flags.string({
      ...ofCommand,
      ...repeatable,
      helpValue: 'PATH',
      summary: 'A further file or folder that it may read.',
    }),
  };

  async run(): Promise<AgentList> {
    const { bridge, args, flags } = await this.open(AgentsAdd);
    const { command } = flags;
    if (command !== undefined) {
      await defineAgent(bridge, args.agents, { ...flags, command }, flags['save-key'] ? readKey : undefined);
    } else {
      checkAgentNames(bridge, args.agents);
      if (flags['save-key']) await replaceKey(bridge, args.agents, readKey);
    }
    await addAgents(bridge, args.agents);
    const list = await this.showAgents(bridge);
    for (const name of new Set(args.agents)) {
      const other = await otherOnPath(bridge, name);
      if (other) printWarning(`${name}: ${other}`);
    }
    for (const { name } of list.agents.filter(({ name, ready }) => ready && args.agents.includes(name))) {
      const inSandbox = command !== undefined && (await obstacleInSandbox(bridge, name));
      if (inSandbox) printWarning(`${name}: ${inSandbox}`);
      const obstacle = await obstacleForClients(bridge, name);
      if (obstacle) printWarning(`${name}: ${obstacle} ${PASS_VARIABLES}`);
    }
    return list;
  }
}

function readKey(): Promise<string> {
  return process.stdin.isTTY ? askSecret("The provider's key") : text(process.stdin);
}
