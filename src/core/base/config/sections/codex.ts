import * as z from 'zod';
import { flag, integer, list, matching, oneOf, path, section, text } from './fields.js';

export const CODEX_MODES = ['read-only', 'workspace-write'] as const;
export type CodexMode = (typeof CODEX_MODES)[number];

const promptChars = integer(1, 32_000);
const runtimeSeconds = integer(1, 86_400);
const models = list(text(128));
const efforts = list(oneOf(['low', 'medium', 'high', 'xhigh', 'max', 'ultra']));

export const VARIABLE_NAME = /^[A-Za-z_][A-Za-z0-9_]*$/;
const variables = z.record(z.string().regex(VARIABLE_NAME), matching(/^[^\0]*$/, 'a string without NUL'), {
  error: 'must be an object whose keys are variable names, such as NODE_ENV',
});

export const codexWorkspace = section({
  path: path().describe('The policy covers this folder and all below it. The deepest match wins.'),
  modes: list(oneOf(CODEX_MODES))
    .min(1, { error: 'must name at least one mode' })
    .default([...CODEX_MODES])
    .describe('Sandbox modes that a job may ask for.'),
  max_concurrency: integer(1, 8).default(1).describe('Jobs that may run at once under this policy.'),
  deny_prompt_patterns: list(text(128))
    .default([])
    .describe('A prompt with one of these texts, in any case, is refused.'),
  network: flag()
    .default(false)
    .describe(
      'Whether the commands of a write job, once you approve it, may use the network. A read-only job never may.',
    ),
  variables: variables.default({}).describe('Environment variables for the commands of every job, in both modes.'),
  max_prompt_chars: promptChars.optional().describe('Replaces `codex.max_prompt_chars`.'),
  max_runtime_seconds: runtimeSeconds.optional().describe('Replaces `codex.max_runtime_seconds`.'),
  allowed_models: models.optional().describe('Replaces `codex.allowed_models`.'),
  allowed_reasoning_efforts: efforts.optional().describe('Replaces `codex.allowed_reasoning_efforts`.'),
});

export const codexSection = section({
  enabled: flag().default(true).describe('Whether clients may hand work to Codex.'),
  binary: path().default('codex').describe('The Codex program: a path, or a name on PATH.'),
  allowed_workspaces: list(path())
    .default([])
    .describe('Folders with the default policy. Ignored whenever `codex.workspaces` is present.'),
  workspaces: list(codexWorkspace).optional().describe('Folders where Codex may work, each with its policy.'),
  hide_protected_paths: flag()
    .default(true)
    .describe(
      "Keeps jobs from reading `~/.ssh`, the bridge's home and the like. Switch it off only for a Codex that cannot.",
    ),
  max_prompt_chars: promptChars.default(32_000).describe('Longest prompt.'),
  max_runtime_seconds: runtimeSeconds.default(1800).describe('A job is stopped after this long.'),
  max_output_bytes: integer(65_536, 268_435_456)
    .default(67_108_864)
    .describe('Raw log kept for one job. Past it the job goes on, and its answer is still kept.'),
  approval_ttl_seconds: integer(60, 86_400).default(3600).describe('How long a write job waits for approval.'),
  max_pending_approvals: integer(1, 100)
    .default(20)
    .describe('Write jobs that may wait for approval under one policy.'),
  watchdog_interval_seconds: integer(5, 300)
    .default(15)
    .describe('How often `serve` looks for jobs, of any agent, that lost their supervisor.'),
  allowed_models: models.default([]).describe('Models that a job may ask for. Empty forbids overrides.'),
  allowed_reasoning_efforts: efforts.default([]).describe('Efforts that a job may ask for. Empty forbids overrides.'),
});

export type CodexWorkspace = z.output<typeof codexWorkspace>;
