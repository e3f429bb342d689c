// `npm run test:quick`: builds, and runs the suites that need no agent and no system program but git.
import { buildProduct, step } from './project.js';

/** vitest runs each file whose path holds one of these. They are chosen to touch every layer in about a minute. */
const SUITES = `
  docs.test layers released/ cli/help cli/completion limits/table limits/arguments limits/changes
  mcp/contract mcp/arguments mcp/requests mcp/stdio mcp/reply-size
  mcp/oauth/sign-in mcp/oauth/redirects
  owner/jobs/ owner/legacy/import owner/legacy/settings owner/page/guards owner/setup/settings
  toolsets/ask/mask toolsets/default/hands/hands toolsets/gateway/inbox toolsets/gateway/secrets
  toolsets/operator/settings toolsets/operator/profile-files toolsets/worker/inputs
  release/prune
  core/agents/hermes/asks core/agents/hermes/edit-settings core/agents/opencode/transcript
  core/jobs/audit-events core/jobs/lifecycle core/jobs/queue core/jobs/spool core/jobs/submit
  core/workspace/changes/record core/workspace/changes/undo core/workspace/protection core/workspace/search
  core/os/beneath core/base/audit/ core/base/config/edit core/base/config/load core/base/store/migrate core/base/text/
`;

const filters = SUITES.trim()
  .split(/\s+/)
  .map((suite) => `test/${suite}`);

buildProduct();
step(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...filters], { stdio: 'inherit' });
