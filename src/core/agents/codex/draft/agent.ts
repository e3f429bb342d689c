import type { DraftAgent } from '../../draft-agent.js';

export const codexDraft: DraftAgent = { planner: () => import('./planner.js'), runner: () => import('./runner.js') };
