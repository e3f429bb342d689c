// One entry for each kind of job. contract.test.ts holds every entry to the same rules, so a new agent only adds one here.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { answerAll, startBatchModel } from '../../support/batch-model.js';
import { CLAUDE, writeClaudeConfig } from '../../support/claude.js';
import { ROOT } from '../../support/cli.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { startFakeHermes } from '../../support/fake-hermes.js';
import { GEMINI } from '../../support/gemini.js';
import { signal } from '../../support/loopback.js';
import { installQwen, qwenMissing, writeQwenConfig } from '../../support/qwen.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater } from '../../support/setups.js';
import { FAKE_HERMES } from '../../toolsets/worker/support.js';

/** Stands in for the agent or its model. It counts the work that it is given, and holds it until `release`. */
type StandIn = {
  starts(): number;
  release(): void;
  /** For a server: resolves once the bridge has stored its id for the latest work. Until then a crash leaves it unknown. */
  acknowledged?(): Promise<void>;
};

type Entry = {
  /** What to install, if the agent cannot run here. */
  missing?: string;
  standIn(): Promise<StandIn>;
  /** A config that allows `folders`, and stops a job after `seconds`. */
  config(standIn, folders: string[], seconds: number): object;
  /** The arguments of the submit tool, besides request_id. Another `text` makes it another task. */
  task(standIn, text: string, folder: string, seconds: number): object;
  /** False if the caller names no folder. */
  takesFolder: boolean;
  /** The field and argument that name a job. */
  id: string;
  /** Without `cancel`, the owner cancels from the terminal. */
  tools: { submit: string; status: string; cancel?: string; list?: string };
  /** What the status tool says of a job that ended in each way. */
  says: { completed: object; cancelled: object; timedOut: object };
  /** What follows when the supervisor is killed in mid-work. By default the job completes, and was started once. */
  afterLostSupervisor?: { says: object; starts: number };
};

async function program() {
  const folder = scratch({ starts: '' });
  const [starts, go] = [join(folder, 'starts'), join(folder, 'go')];
  const count = () => readFileSync(starts, 'utf8').length;
  return {
    // The nth job waits for the file go.n, or for the folder to be removed.
    script: `RUN:printf x >> ${starts}; n=$(wc -c < ${starts}); until [ -e ${go}.$n ] || [ ! -d ${folder} ]; do sleep 0.05; done`,
    starts: count,
    release: () => writeFileSync(`${go}.${count()}`, ''),
  };
}

async function hermesServer() {
  const hermes = await startFakeHermes();
  closeLater(hermes.stop);
  const envFile = join(scratch({ '.env': `API_SERVER_KEY=${hermes.key}\n` }), '.env');
  return {
    address: { api_url: hermes.url, hermes_env: envFile },
    starts: () => hermes.runs.length,
    acknowledged: () => hermes.runs.at(-1).watched(),
    release: () => hermes.runs.at(-1).complete(),
  };
}

async function workerModel() {
  let held = signal();
  const model = await startBatchModel(async (call) => {
    const mine = held;
    await mine.fired;
    return call.records ? answerAll(call) : { text: 'done' };
  });
  closeLater(model.close);
  return {
    worker: { base_url: model.url, model: 'scripted', hermes_binary: FAKE_HERMES },
    starts: () => model.calls.length,
    release() {
      held.fire();
      held = signal();
    },
  };
}

/** A sandboxed job can touch no file of the test's, so it is held at its model. */
async function heldModel() {
  const model = await startScriptedModel();
  closeLater(model.close);
  let round = 0;
  return {
    url: model.url,
    script: () => `HOLD:${round}`,
    starts: () => model.requests.length,
    release: () => model.release(String(round++)),
  };
}

const IN_A_DRAFT = {
  standIn: heldModel,
  task: ({ script }, text, workspace) => ({ prompt: `${script()}\nSAY:${text}`, workspace }),
  takesFolder: true,
  id: 'job_id',
  tools: { submit: 'job_start', status: 'job_get', cancel: 'job_cancel', list: 'job_list' },
  says: { completed: { state: 'completed' }, cancelled: { state: 'cancelled' }, timedOut: { state: 'timed_out' } },
  // The relay ends with the supervisor, so the same agent asks its model again.
  afterLostSupervisor: { says: { state: 'completed' }, starts: 2 },
};

const draftConfig = (agent, folders, seconds, programs = {}) => ({
  toolsets: ['jobs'],
  codex: { binary: CODEX, allowed_workspaces: folders },
  jobs: { agents: [agent], programs, max_runtime_seconds: seconds },
});

const WORKER_TOOLS = { status: 'get_local_job_summary', cancel: 'cancel_local_job', list: 'hermes_health' };

const WORKER_SAYS = {
  completed: { status: 'completed' },
  cancelled: { status: 'cancelled' },
  timedOut: { status: 'failed', error: expect.stringContaining('runtime limit') },
};

export const AGENTS: Record<string, Entry> = {
  hermes: {
    standIn: hermesServer,
    config: ({ address }, _folders, seconds) => ({ ...address, hermes: { max_runtime_seconds: seconds } }),
    task: (_standIn, prompt) => ({ prompt }),
    takesFolder: false,
    id: 'run_id',
    tools: {
      submit: 'hermes_submit_task',
      status: 'hermes_task_status',
      cancel: 'hermes_cancel_task',
      list: 'hermes_recent_tasks',
    },
    says: {
      completed: { status: 'completed' },
      cancelled: { status: 'cancelled' },
      timedOut: { status: 'failed', reason: 'runtime_limit_exceeded' },
    },
  },
  codex: {
    standIn: program,
    config: (_standIn, folders, seconds) => ({
      codex: {
        binary: join(ROOT, 'test/support/fake-codex.js'),
        allowed_workspaces: folders,
        max_runtime_seconds: seconds,
      },
    }),
    task: ({ script }, text, workspace) => ({ prompt: `${script}\nSAY:${text}`, workspace }),
    takesFolder: true,
    id: 'job_id',
    tools: {
      submit: 'codex_submit_task',
      status: 'codex_task_status',
      cancel: 'codex_cancel_task',
      list: 'codex_recent_tasks',
    },
    says: { completed: { status: 'completed' }, cancelled: { status: 'cancelled' }, timedOut: { status: 'timed_out' } },
  },
  opencode: {
    standIn: program,
    config: (_standIn, folders, seconds) => ({
      opencode: {
        enabled: true,
        binary: join(ROOT, 'test/chaos/fake-opencode.js'),
        version_timeout_seconds: 120,
        execution: {
          enabled: true,
          allowed_workspaces: folders,
          allowed_models: ['p/m'],
          max_runtime_seconds: seconds,
        },
      },
    }),
    task: ({ script }, text, workspace) => ({ prompt: `${script}\nSAY:${text}`, workspace }),
    takesFolder: true,
    id: 'job_id',
    tools: {
      submit: 'opencode_submit_task',
      status: 'opencode_task_status',
      cancel: 'opencode_cancel_task',
      list: 'opencode_recent_tasks',
    },
    says: {
      completed: { status: 'completed' },
      cancelled: { status: 'cancelled', transition_reason: 'cancel_requested' },
      timedOut: { status: 'failed', transition_reason: 'runtime_deadline' },
    },
  },
  draft: {
    ...IN_A_DRAFT,
    config({ url }, folders, seconds) {
      const { CODEX_HOME } = writeCodexConfig(scratch(), url, { retries: 5 });
      cpSync(CODEX_HOME, join(folders[0], '../.codex'), { recursive: true });
      return draftConfig('codex', folders, seconds);
    },
  },
  claude: {
    ...IN_A_DRAFT,
    config({ url }, folders, seconds) {
      const env = { ANTHROPIC_BASE_URL: new URL(url).origin, ANTHROPIC_API_KEY: 'unused' };
      const { CLAUDE_CONFIG_DIR } = writeClaudeConfig(scratch(), url, { settings: { env } });
      cpSync(CLAUDE_CONFIG_DIR, join(folders[0], '../.claude'), { recursive: true });
      return { ...draftConfig('claude', folders, seconds), claude: { binary: CLAUDE } };
    },
  },
  gemini: {
    ...IN_A_DRAFT,
    config({ url }, folders, seconds) {
      writeFiles(join(folders[0], '../.gemini'), {
        '.env': `GEMINI_API_KEY=unused\nGEMINI_MODEL=scripted\nGOOGLE_GEMINI_BASE_URL=${new URL(url).origin}\n`,
      });
      return draftConfig('gemini', folders, seconds, { gemini: GEMINI });
    },
  },
  qwen: {
    ...IN_A_DRAFT,
    missing: qwenMissing,
    config({ url }, folders, seconds) {
      const { HOME } = writeQwenConfig(scratch(), url, { retries: 3 });
      cpSync(join(HOME, '.qwen'), join(folders[0], '../.qwen'), { recursive: true });
      return draftConfig('qwen', folders, seconds, { qwen: installQwen(scratch()) });
    },
  },
  ask: {
    standIn: hermesServer,
    config: ({ address }, _folders, seconds) => ({
      ...address,
      toolsets: ['ask'],
      ask: { max_runtime_seconds: seconds },
    }),
    task: (_standIn, prompt) => ({ prompt }),
    takesFolder: false,
    id: 'job_id',
    tools: { submit: 'ask_hermes', status: 'get_job' },
    says: {
      completed: { status: 'succeeded' },
      cancelled: { status: 'failed' },
      timedOut: { status: 'failed', error: { code: 'timeout' } },
    },
  },
  worker: {
    standIn: workerModel,
    config: ({ worker }, folders, seconds) => ({
      toolsets: ['worker'],
      worker: { ...worker, readable_roots: folders, max_runtime_seconds: seconds },
    }),
    task: (_standIn, instructions, folder) => ({
      task_type: 'asset_classification',
      instructions,
      input_paths: [join(folder, 'in.jsonl')],
    }),
    takesFolder: true,
    id: 'job_id',
    tools: { submit: 'submit_local_job', ...WORKER_TOOLS },
    says: WORKER_SAYS,
    // A batch only reads, so the records that had no answer yet are asked about again.
    afterLostSupervisor: { says: { status: 'completed' }, starts: 2 },
  },
  worker_trusted: {
    standIn: workerModel,
    config: ({ worker }, folders) => ({
      toolsets: ['worker'],
      worker: { ...worker, trusted_full: { enabled: true, require_approval: false, working_roots: folders } },
    }),
    task: (_standIn, text, working_directory, timeout_seconds) => ({
      // The stand-in for the model reads its prompt as JSON.
      instructions: JSON.stringify({ text }),
      authorization: 'explicit_user_authorized',
      working_directory,
      timeout_seconds,
      wait_seconds: 0,
    }),
    takesFolder: true,
    id: 'job_id',
    tools: { submit: 'delegate_trusted_full_task', ...WORKER_TOOLS },
    says: WORKER_SAYS,
    // The model is reached through the supervisor, and a task that can run commands is never sent twice.
    afterLostSupervisor: { says: { status: 'failed', error: expect.stringContaining('supervisor died') }, starts: 1 },
  },
};
