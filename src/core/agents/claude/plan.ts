import type { Environment } from '../../os/environment.js';
import type { DraftPlan } from '../draft-agent.js';

/** Where the provider's address and the key are read from, besides the bridge's own variables. */
export type AccessSource = { settingsFile: string; keyFile: string | null };

export type ClaudePlan = DraftPlan & {
  source: AccessSource;
  /** The owner's variables that choose models, limits and timeouts. */
  tuning: Environment;
};
