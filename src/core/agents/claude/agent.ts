import { basicEnvironment } from '../../os/environment.js';
import type { Agent } from '../agent.js';

/** It works only in drafts. */
export const claude: Agent = {
  title: 'Claude Code',
  draft: { planner: () => import('./planner.js'), runner: () => import('./runner.js') },
  program: ({ claude: { binary } }) => ({ name: binary, env: basicEnvironment(['CLAUDE_CONFIG_DIR']) }),
  // The usual folder is among the built-in protected paths.
  privatePaths: () => [process.env.CLAUDE_CONFIG_DIR],
};
