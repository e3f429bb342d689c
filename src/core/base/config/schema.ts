import * as z from 'zod';
import { isObject } from '../text/json.js';
import { askSection } from './sections/ask.js';
import { authSection } from './sections/auth.js';
import { claudeSection } from './sections/claude.js';
import { codexSection } from './sections/codex.js';
import { flag, integer, list, matching, oneOf, path, section } from './sections/fields.js';
import { gatewaySection } from './sections/gateway.js';
import { handsSection } from './sections/hands.js';
import { hermesSection } from './sections/hermes.js';
import { httpSection } from './sections/http.js';
import { jobsSection } from './sections/jobs.js';
import { notifySection } from './sections/notify.js';
import { opencodeSection } from './sections/opencode.js';
import { operatorSection } from './sections/operator.js';
import { retentionSection } from './sections/retention.js';
import { uiSection } from './sections/ui.js';
import { workerSection } from './sections/worker.js';

export const CONFIG_SCHEMA_VERSION = 1;

export const TOOLSET_NAMES = ['core', 'jobs', 'ask', 'operator', 'worker', 'gateway'] as const;

export type ToolsetName = (typeof TOOLSET_NAMES)[number];

const apiUrl = matching(/^http:\/\/127\.0\.0\.1(:[1-9]\d{0,4})?\/?$/, 'http://127.0.0.1 with an optional port').refine(
  (url) => URL.canParse(url),
  { error: 'must have a port from 1 to 65535' },
);

/** The one source of validation, defaults, the JSON Schema and the reference page. */
export const configSchema = section({
  schema_version: z
    .literal(CONFIG_SCHEMA_VERSION, { error: `must be ${CONFIG_SCHEMA_VERSION}` })
    .default(CONFIG_SCHEMA_VERSION)
    .describe('The format of this file.'),
  api_url: apiUrl.optional().describe("Hermes's API server. Default: the port in Hermes's own settings, else 8642."),
  hermes_env: path().optional().describe("Hermes's `.env`. Default: the one in `HERMES_HOME`, else in `~/.hermes`."),
  hermes_config: path().optional().describe("Hermes's `config.yaml`. Default: the one beside `hermes_env`."),
  toolsets: list(oneOf(TOOLSET_NAMES))
    .min(1, { error: 'must name at least one toolset' })
    .default(['core'])
    .describe('The families of tools that `serve` offers.'),
  hermes: hermesSection.prefault({}),
  codex: codexSection.prefault({}),
  opencode: opencodeSection.prefault({}),
  claude: claudeSection.prefault({}),
  jobs: jobsSection.prefault({}),
  hands: handsSection.prefault({}),
  contexts: section({
    soft_cap: integer(1, 100_000).default(1000).describe('Number of contexts at which a warning appears.'),
  }).prefault({}),
  audit: section({
    enabled: flag().default(true).describe('Whether the audit log is written.'),
    max_bytes: integer(32_768, 10_000_000).default(1_000_000).describe('Size at which the log rotates.'),
    retention_files: integer(1, 30).default(7).describe('Rotated files that are kept.'),
  }).prefault({}),
  notify: notifySection.prefault({}),
  retention: retentionSection.prefault({}),
  http: httpSection.prefault({}),
  auth: authSection.prefault({}),
  ui: uiSection.prefault({}),
  ask: askSection.prefault({}),
  operator: operatorSection.prefault({}),
  worker: workerSection.prefault({}),
  gateway: gatewaySection.prefault({}),
});

export type Config = z.output<typeof configSchema>;

/** Like `configSchema.safeParse`, but a section that is not written gets its defaults only when it is first read. */
export function checkConfig(written: unknown): z.ZodSafeParseResult<Config> {
  if (!isObject(written)) return configSchema.safeParse(written);
  const entries = Object.entries<z.ZodType>(configSchema.shape);
  const result = section(Object.fromEntries(entries.filter(([key]) => key in written))).safeParse(written);
  for (const [key, schema] of result.success ? entries.filter(([key]) => !(key in written)) : []) {
    let value: unknown;
    Object.defineProperty(result.data, key, { enumerable: true, get: () => (value ??= schema.parse(undefined)) });
  }
  return result as z.ZodSafeParseResult<Config>;
}
