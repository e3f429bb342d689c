import { join } from 'node:path';
import { digString, type JsonObject } from '../../../base/text/json.js';
import { plainCause } from '../../../jobs/cause.js';
import { NO_KEY } from '../../../jobs/relay/route.js';
import type { DraftAgentJob, DraftRunner, Turn } from '../../draft-agent.js';
import { judgeTurn, type TurnReport } from '../../endings.js';
import { OFFLINE } from '../offline.js';
import { NO_SELF_INSTALL } from '../self-installing.js';
import { transcribeHermes } from '../transcript.js';
import type { HermesPlan } from './plan.js';
import { hermesRoute } from './provider.js';
import { RUN_TURN } from './scripts.js';

type HermesJob = DraftAgentJob & { report: TurnReport };

/** The others need keys of their own, a person, or a Hermes that outlives the job. */
const TOOLSETS = ['terminal', 'file', 'code_execution', 'skills', 'todo', 'delegation'];
const MAX_STEPS = 500;
const SESSION_ID = /^\w[\w-]{0,127}$/;

export const runner: DraftRunner<HermesPlan> = {
  route: hermesRoute,
  // JSON is YAML.
  files: (plan, turn) => ({ '.hermes/config.yaml': JSON.stringify(settingsFor(plan, turn)) }),
  launch: ({ program, modules }, { home, workspace, session }) => ({
    file: program,
    args: ['-c', RUN_TURN, modules, session ?? ''],
    env: {
      ...NO_SELF_INSTALL,
      HERMES_HOME: join(home, '.hermes'),
      HERMES_YOLO_MODE: '1',
      TERMINAL_CWD: workspace,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    cwd: workspace,
  }),
  stopSignal: 'SIGTERM',
  transcribe: transcribeHermes,
  observe,
  judge: ({ report }, exitCode) => judgeTurn('Hermes', report, exitCode),
};

function settingsFor({ model, effort, apiMode, contextLength }: HermesPlan, { relay, workspace }: Turn): JsonObject {
  return {
    ...OFFLINE,
    model: { provider: 'custom:relay', default: model, ...(contextLength && { context_length: contextLength }) },
    custom_providers: [{ name: 'relay', base_url: relay, api_key: NO_KEY, api_mode: apiMode }],
    agent: { max_turns: MAX_STEPS, ...(effort && { reasoning_effort: effort }) },
    platform_toolsets: { cli: TOOLSETS },
    approvals: { mode: 'off' },
    terminal: { cwd: workspace },
  };
}

function observe({ report }: HermesJob, event: JsonObject): string | undefined {
  const session = digString(event, 'session_id');
  if (session && SESSION_ID.test(session)) report.session = session;
  if (event.event === 'run.completed') report.turn = 'completed';
  if (event.event === 'run.failed') {
    report.turn = 'failed';
    report.lastError = plainCause(digString(event, 'error') ?? '');
  }
  return digString(event, 'output');
}
