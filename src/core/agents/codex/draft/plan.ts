import type { JsonObject } from '../../../base/text/json.js';
import type { DraftPlan } from '../../draft-agent.js';

/** `subscription` and `key` are Codex's own logins. With `provider`, the provider's entry says what to send. */
export type LoginKind = 'subscription' | 'key' | 'provider';

export type CodexPlan = DraftPlan & {
  /** The owner's, where the credential is read from. */
  codexHome: string;
  provider: string;
  login: LoginKind;
  /** The tier of a subscription, such as `plus`. */
  tier: string | null;
  /** The owner's settings that carry over. */
  settings: JsonObject;
};
