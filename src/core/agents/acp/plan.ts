import type { ModelApi } from '../../base/config/sections/jobs.js';
import type { JsonObject } from '../../base/text/json.js';
import type { Environment } from '../../os/environment.js';
import type { DraftPlan } from '../draft-agent.js';

/** Where the provider's address and key are read from, for each request. */
export type Source = PresetSource | CustomSource;
export type PresetSource = { preset: string; folder: string };
export type CustomSource = { name: string; url: string; keyVariable?: string; keyFile?: string };

/** In `args`, `variables` and `settings`, `{url}`, `{key}` and `{model}` are filled in at the launch. */
export type AcpPlan = DraftPlan & {
  protocol: 'acp';
  title: string;
  args: string[];
  variables: Environment;
  /** JSON files, by their paths below the private home. */
  settings: Record<string, JsonObject>;
  mode: string | null;
  api: ModelApi;
  source: Source;
};
