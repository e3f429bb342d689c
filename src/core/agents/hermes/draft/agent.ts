import type { DraftAgent } from '../../draft-agent.js';

export const hermesDraft: DraftAgent = { planner: () => import('./planner.js'), runner: () => import('./runner.js') };
