import type { JsonObject } from '../../../base/text/json.js';
import type { DraftPlan } from '../../draft-agent.js';
import type { Major } from '../job.js';

/** Where the owner's OpenCode keeps what leads to one model. */
export type ModelSource = {
  major: Major;
  configFiles: string[];
  dataFolder: string;
  provider: string;
  modelId: string;
  /** The address that OpenCode knows for a built-in provider. The owner's config comes first. */
  catalogUrl: string | null;
};

export type OpenCodePlan = DraftPlan & {
  source: ModelSource;
  /** The provider's entry in the owner's config, without its address and credentials. */
  entry: JsonObject;
  /** The entry is in the form that only version 2 reads. */
  newForm: boolean;
};
