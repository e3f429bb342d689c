// The agents that are driven through the Agent Client Protocol.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import type { CustomAgent } from '../../base/config/sections/jobs.js';
import { basicEnvironment } from '../../os/environment.js';
import type { Agent } from '../agent.js';
import type { DraftAgent } from '../draft-agent.js';
import { folderOf, PRESETS, type Preset } from './presets.js';

/** One runner serves them all, since a job's plan says all that is particular to its agent. */
export const loadAcpRunner: DraftAgent['runner'] = () => import('./runner.js');

export const presetAgents: Record<string, Agent> = Object.fromEntries(
  Object.entries(PRESETS).map(([name, preset]) => [name, presetAgent(name, preset)]),
);

/** The entry of `jobs.custom_agents` that has this name. */
export function definitionOf({ config }: Bridge, name: string): CustomAgent | undefined {
  return Object.hasOwn(config.jobs.custom_agents, name) ? config.jobs.custom_agents[name] : undefined;
}

export function customAgent(name: string, bridge: Bridge): DraftAgent | undefined {
  const defined = definitionOf(bridge, name);
  if (!defined) return undefined;
  return {
    planner: async () => ({ planner: (await import('./custom-planner.js')).customPlanner(name, bridge.home, defined) }),
    runner: loadAcpRunner,
  };
}

function presetAgent(name: string, preset: Preset): Agent {
  return {
    title: preset.title,
    draft: {
      planner: async () => ({ planner: (await import('./preset-planner.js')).presetPlanner(name) }),
      runner: loadAcpRunner,
    },
    program: ({ jobs }) => ({
      name: jobs.programs[name] ?? name,
      env: { ...basicEnvironment([preset.folder.variable]), ...preset.variables },
    }),
    privatePaths: () => [join(homedir(), preset.folder.name), folderOf(preset)],
  };
}
