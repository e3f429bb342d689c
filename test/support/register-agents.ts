// Tests that call the source directly need what `main.ts` does for the program.
import { setAgentFacts } from '../../src/core/base/bridge/agent-facts.js';
import { AGENTS } from '../../src/toolsets/agents.js';

setAgentFacts(AGENTS);
