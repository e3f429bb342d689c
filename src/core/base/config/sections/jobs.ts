import * as z from 'zod';
import { VARIABLE_NAME } from './codex.js';
import { absolutePath, flag, integer, lazySection, list, matching, oneOf, path, section, text } from './fields.js';

export const AGENT_NAME = /^[a-z][a-z0-9_-]{0,31}$/;

/** Models reach command lines and settings files, so none may look like an option. */
export const MODEL_NAME = /^[A-Za-z0-9@][\w.:/@+#[\]-]{0,199}$/;

export const MODEL_APIS = ['openai', 'anthropic', 'gemini'] as const;
export type ModelApi = (typeof MODEL_APIS)[number];

export type CustomAgent = z.output<ReturnType<typeof customAgent>>;

function byAgent<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z.record(z.string().regex(AGENT_NAME), value, { error: "must be an object whose keys are agents' names" });
}

const customAgent = () => {
  const word = matching(/^[^\0]*$/, 'a string without NUL');
  return section({
    program: path().describe('A path, or a name on PATH.'),
    args: list(word).default([]).describe('Its arguments. `{url}`, `{key}` and `{model}` are filled in.'),
    variables: z
      .record(z.string().regex(VARIABLE_NAME), word, { error: 'must be an object whose keys are variable names' })
      .default({})
      .describe('Further variables for it, filled in likewise.'),
    api: oneOf(MODEL_APIS).default('openai').describe('The API in which it talks to its model.'),
    url: matching(
      /^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/i,
      'an http or https URL without a password or a query',
    ).describe("The provider's address."),
    models: list(matching(MODEL_NAME, "a model's name"))
      .min(1, { error: 'must name a model' })
      .describe('The models that clients are offered. The first is the default.'),
    key_variable: matching(VARIABLE_NAME, "a variable's name, and not the key itself")
      .optional()
      .describe("The variable of the bridge's that holds the key."),
    saved_key: flag().default(false).describe('The key is in `agent-keys/NAME` in the home.'),
    mode: text(100).optional().describe('The session mode to set before each prompt.'),
    shared_paths: list(absolutePath()).default([]).describe('Further files and folders that its jobs may read.'),
  });
};

export const jobsSection = lazySection(() => ({
  agents: list(matching(AGENT_NAME, "an agent's name, such as codex"))
    .default([])
    .describe('The agents that may work in a sandboxed copy. The first is the default. Empty keeps such jobs off.'),
  programs: byAgent(path()).default({}).describe('Where `gemini` and `qwen` are, if not on PATH.'),
  custom_agents: byAgent(customAgent())
    .default({})
    .describe('Agents that speak ACP and have no preset. `bridge agents add NAME --command` writes an entry.'),
  max_parallel: integer(1, 64).default(4).describe('Sandboxed jobs that may run at once. Further ones queue.'),
  max_queued: integer(0, 200).default(20).describe('Jobs that may wait in that queue. Further ones are refused.'),
  max_prompt_chars: integer(1, 131_072).default(32_000).describe('Longest prompt.'),
  max_runtime_seconds: integer(1, 86_400).default(3600).describe('A job is stopped after this long.'),
  max_output_bytes: integer(65_536, 268_435_456)
    .default(67_108_864)
    .describe('Raw log kept for one job. Past it the job goes on, and its answer is still kept.'),
  expire_days: integer(1, 365).default(14).describe('Days after its last job at which a waiting draft is thrown away.'),
  max_disk_mib: integer(16, 1_048_576)
    .default(10_240)
    .describe('A job is stopped when its copy, home and temporary files are found to be larger.'),
  max_memory_mib: integer(256, 1_048_576).default(8192).describe('Memory of one job, where systemd can limit it.'),
  max_processes: integer(64, 65_536)
    .default(2048)
    .describe('Processes and threads of one job, where the system can limit them.'),
  workspaces: list(
    section({
      path: path().describe('The entry covers this folder and all below it. It does not allow jobs there.'),
      allowed_hosts: list(text(300))
        .default([])
        .describe('Hosts that jobs may reach, such as `example.com`, `*.example.com` or `127.0.0.1:8080`.'),
      shared_paths: list(absolutePath()).default([]).describe('Further files and folders that jobs may read.'),
      shared_variables: list(matching(/^[A-Za-z_]\w*(=[^\0]*)?$/, 'NAME or NAME=value'))
        .default([])
        .describe('Variables for jobs: `NAME=value`, or `NAME` for the value that the bridge was started with.'),
    }),
  )
    .default([])
    .describe('What the jobs of a workspace get besides their copy. Entries that cover a folder add up.'),
}));
