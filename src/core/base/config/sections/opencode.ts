import { absolutePath, flag, integer, lazySection, list, matching } from './fields.js';

const MODEL = /^(?=.{3,128}$)[A-Za-z0-9][A-Za-z0-9._-]*\/[A-Za-z0-9][A-Za-z0-9._/+:#-]*$/;

const execution = lazySection(() => ({
  enabled: flag().default(false).describe('Adds the five tools that run OpenCode jobs. OpenCode has no sandbox.'),
  allowed_workspaces: list(absolutePath())
    .default([])
    .describe('Folders where a job may start. Subfolders do not count.'),
  allowed_models: list(matching(MODEL, 'provider/model, in at most 128 characters'))
    .default([])
    .describe('Models that a job may use. The first is the default.'),
  max_prompt_chars: integer(1, 131_072).default(32_000).describe('Longest prompt.'),
  max_runtime_seconds: integer(1, 14_400).default(1800).describe('A job is stopped after this long.'),
  max_output_bytes: integer(65_536, 8_388_608)
    .default(524_288)
    .describe('Raw output kept for one job. Past it the job goes on, and its answer is still kept.'),
  require_approval: flag().default(false).describe('Each job waits until you approve it with `bridge approvals`.'),
  approval_ttl_seconds: integer(60, 86_400).default(3600).describe('How long a job waits for that approval.'),
  ignore_project_config: flag()
    .default(false)
    .describe("OpenCode does not load the workspace's own settings, which can widen permissions and start programs."),
})).refine((value) => !value.enabled || (value.allowed_workspaces.length > 0 && value.allowed_models.length > 0), {
  error: 'must have allowed_workspaces and allowed_models while it is enabled',
});

export const opencodeSection = lazySection(() => ({
  enabled: flag().default(false).describe('Adds `opencode_health`. While false, OpenCode is never started.'),
  binary: absolutePath().nullish().describe('The OpenCode program, version 1 or 2.'),
  version_timeout_seconds: integer(1, 120).default(10).describe('Time limit of the version probe.'),
  max_output_bytes: integer(1024, 1_048_576).default(65_536).describe('Output limit of the version probe.'),
  execution: execution.prefault({}),
}))
  .refine(({ enabled, binary }) => !enabled || Boolean(binary), {
    path: ['binary'],
    error: 'must be set while opencode.enabled is true',
  })
  .refine(({ enabled, execution }) => enabled || !execution.enabled, {
    path: ['enabled'],
    error: 'must be true while opencode.execution.enabled is true',
  });
