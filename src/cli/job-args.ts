import { Flags } from '@oclif/core';
import { AGENTS } from '../toolsets/agents.js';
import { requiredArg } from './flags.js';

export const JOB_ARGS = {
  id: requiredArg("The job's id or its agent's, or a unique start of either."),
};

export const RUN_ARGS = { run: requiredArg("The run's id, or a unique start of it.") };

export const agentFlag = Flags.string({
  options: Object.keys(AGENTS),
  helpValue: 'NAME',
  summary: 'Only the jobs of this agent.',
});
