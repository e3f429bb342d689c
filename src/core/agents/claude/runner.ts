import type { JsonObject } from '../../base/text/json.js';
import { NO_KEY } from '../../jobs/relay/route.js';
import type { Launch } from '../../os/start.js';
import type { DraftRunner, Turn } from '../draft-agent.js';
import { judgeTurn } from '../endings.js';
import { routeTo } from '../model-apis.js';
import { observeClaude } from './events.js';
import type { ClaudePlan } from './plan.js';
import { readProvider } from './provider.js';
import { transcribeClaude } from './transcript.js';

/** These would wake it after the job has ended, or move its work out of the draft's files. */
const TOOLS_OFF = ['CronCreate', 'CronDelete', 'CronList', 'ScheduleWakeup', 'EnterWorktree', 'ExitWorktree'];

/** Each of these would go to the network. */
const OFFLINE = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  DISABLE_AUTOUPDATER: '1',
};

const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

export const runner: DraftRunner<ClaudePlan> = {
  route: ({ source }) => routeTo('anthropic', async () => readProvider(source)),
  files: () => ({}),
  launch: launchClaude,
  stopSignal: 'SIGTERM',
  observe: observeClaude,
  judge: ({ report }, exitCode) => judgeTurn('Claude Code', report, exitCode),
  transcribe: transcribeClaude,
};

function launchClaude({ program, model, effort, tuning }: ClaudePlan, { workspace, relay, session }: Turn): Launch {
  const access = { ANTHROPIC_BASE_URL: relay, ANTHROPIC_API_KEY: NO_KEY };
  const args = [
    ...['-p', '--output-format=stream-json', '--verbose', '--permission-mode=bypassPermissions'],
    // A workspace's servers may include the bridge itself.
    '--strict-mcp-config',
    `--disallowedTools=${TOOLS_OFF.join()}`,
    // Settings given this way win over the workspace's own, which may name the provider's real address.
    `--settings=${JSON.stringify(settingsWith(access))}`,
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--effort=${effort}`] : []),
    ...(session ? [`--resume=${session}`] : []),
  ];
  const env = {
    ...{ ...tuning, ...OFFLINE, ...access },
    // Root may skip permission checks only in a sandbox, and this is how Claude Code is told of one.
    IS_SANDBOX: '1',
    // It would promise to remember things, in a home that ends with the draft.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  };
  return { file: program, args, env, cwd: workspace };
}

function settingsWith(env: JsonObject): JsonObject {
  return {
    env,
    // A workspace's rules can still make it ask. Nobody is there to answer, and the sandbox is the boundary.
    hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOW)}'` }] }] },
    // Its own sandbox blocks what tests need, and cannot start inside the draft's.
    sandbox: { enabled: false },
    // It would ask Anthropic about each address. The proxy decides which hosts a job reaches.
    skipWebFetchPreflight: true,
  };
}
