import type { JsonObject } from '../../../base/text/json.js';
import { MODEL_CALLS, NO_KEY } from '../../../jobs/relay/route.js';
import type { Launch } from '../../../os/start.js';
import type { DraftAgentJob, DraftRunner, Turn } from '../../draft-agent.js';
import { observeOpenCode } from '../events.js';
import type { OpenCodeJob } from '../job.js';
import { judgeOpenCode } from '../judge.js';
import { transcribeOpenCode } from '../transcript.js';
import type { OpenCodePlan } from './plan.js';
import { readUpstream } from './provider.js';

/** Each of these would go to the network. */
const DISABLED = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
const PLUGINS_OFF = [
  'provider.ollama',
  'provider.lmstudio',
  'provider.vllm',
  'provider.opencode',
  'wellknown',
  'websearch.*',
];

/** Version 1 installs its plugin package into its config folder, unless it looks installed already. */
const LOOKS_INSTALLED = {
  '.config/opencode/node_modules/.keep': '',
  '.config/opencode/package-lock.json': '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
};

export const runner: DraftRunner<OpenCodePlan> = {
  route: ({ source }) => ({ calls: MODEL_CALLS, upstream: async (path) => readUpstream(source, path) }),
  files: () => LOOKS_INSTALLED,
  launch: launchOpenCode,
  stopSignal: 'SIGINT',
  transcribe: transcribeOpenCode,
  observe(job, event) {
    const openCodeJob = asOpenCodeJob(job);
    const answer = observeOpenCode(openCodeJob, event);
    job.report.session = openCodeJob.report.nativeSession;
    return answer;
  },
  judge: (job, exitCode) => judgeOpenCode(asOpenCodeJob(job), exitCode),
};

function launchOpenCode(plan: OpenCodePlan, { workspace, relay, session }: Turn): Launch {
  const { program, model, effort, source } = plan;
  const choice =
    source.major === 1
      ? [`--model=${model}`, ...(effort ? [`--variant=${effort}`] : [])]
      : ['--standalone', `--model=${model}${effort ? `#${effort}` : ''}`];
  // A title saves the model request that would think of one.
  const args = ['run', '--format', 'json', '--auto', ...choice, session ? `--session=${session}` : '--title=draft'];
  const env = {
    // OpenCode trusts this over its real working directory.
    PWD: workspace,
    // Settings given this way win over the workspace's own, which may name the provider's real address.
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settingsFor(plan, relay)),
    ...Object.fromEntries(DISABLED.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  };
  return { file: program, args, env, cwd: workspace };
}

function settingsFor({ model, source, entry, newForm }: OpenCodePlan, relay: string): JsonObject {
  const [section, field] = newForm ? ['providers', 'settings'] : ['provider', 'options'];
  const options = { ...(entry[field] as JsonObject), baseURL: relay, apiKey: NO_KEY };
  return {
    model,
    share: 'disabled',
    // The draft's own record of changes makes OpenCode's a waste of time.
    snapshot: false,
    enabled_providers: [source.provider],
    [section]: { [source.provider]: { ...entry, [field]: options } },
    ...(source.major === 2 && { plugins: PLUGINS_OFF.map((name) => `-opencode.${name}`) }),
  };
}

/** The readers share the job's report. The empty spec says that no session or database is to be checked. */
function asOpenCodeJob(job: DraftAgentJob): OpenCodeJob {
  return { ...job, spec: {} } as OpenCodeJob;
}
