import { flag, integer, lazySection, list, text } from './fields.js';

export const PROMPT_FILE = '{prompt_file}';

const cliArgv = list(text(4096))
  .refine((argv) => argv.slice(1).some((word) => word.includes(PROMPT_FILE)), {
    error: `must name a program, and hold ${PROMPT_FILE} among its arguments`,
  })
  .refine((argv) => !argv.some((word) => word.includes('ignore-rules')), {
    error: "must not hold ignore-rules, which would drop the owner's own instructions",
  });

export const askSection = lazySection(() => ({
  cli_argv: cliArgv
    .optional()
    .describe(
      `A command that answers in place of Hermes's API, on stdout. \`${PROMPT_FILE}\` becomes a private file that holds the prompt.`,
    ),
  sync_enabled: flag().default(false).describe('Adds `ask_hermes_sync`.'),
  sync_timeout_seconds: integer(1, 120).default(30).describe('How long `ask_hermes_sync` waits.'),
  max_prompt_chars: integer(1, 32_000).default(8000).describe('Longest prompt.'),
  max_reply_chars: integer(1, 32_000).default(32_000).describe('A longer reply is cut, and marked `truncated`.'),
  max_jobs: integer(1, 64).default(8).describe('Jobs that may be queued or running, from all clients together.'),
  max_concurrency: integer(1, 8).default(1).describe('Jobs that run at once. The oldest goes first.'),
  asks_per_hour: integer(1, 100_000).default(30).describe('New jobs that one client may ask for.'),
  polls_per_minute: integer(1, 10_000_000).default(120).describe('`get_job` calls that one client may make.'),
  max_runtime_seconds: integer(1, 86_400).default(300).describe('A job is stopped after running this long.'),
  retention_hours: integer(1, 87_600)
    .default(168)
    .describe("A finished job's prompt and reply are removed after this long."),
}));
