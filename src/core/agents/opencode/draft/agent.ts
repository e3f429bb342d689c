import type { DraftAgent } from '../../draft-agent.js';

export const opencodeDraft: DraftAgent = { planner: () => import('./planner.js'), runner: () => import('./runner.js') };
