import { Flags } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { checkAgentNames } from '../owner/setup/agents.js';
import { AGENTS } from '../toolsets/agents.js';
import { optionalArg, requiredArg } from './flags.js';

export const JOB_ARGS = {
  id: requiredArg("The job's id or its agent's, or a unique start of either."),
};

export const JOB_AND_PATH_ARGS = {
  ...JOB_ARGS,
  path: optionalArg('Only these files and folders, from the workspace down. Default: all.'),
};

export const RUN_ARGS = { run: requiredArg("The run's id, or a unique start of it.") };

export const agentFlag = Flags.string({ helpValue: 'AGENT', summary: 'Only the jobs of this agent.' });

/** The owner may have defined further agents, so the flag itself cannot list them. */
export function checkAgentFlag(bridge: Bridge, agent: string | undefined): void {
  if (agent !== undefined) checkAgentNames(bridge, [agent], Object.keys(AGENTS));
}
