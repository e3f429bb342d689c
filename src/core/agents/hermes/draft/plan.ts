import type { DraftPlan } from '../../draft-agent.js';

/** `program` is the Python that Hermes is installed for. */
export type HermesPlan = DraftPlan & {
  /** The owner's profile, where the credential is read from. */
  profile: string;
  /** The API that the provider speaks, in Hermes's words. */
  apiMode: string;
  contextLength: number | null;
  /** The folder that holds Hermes's modules. */
  modules: string;
};
