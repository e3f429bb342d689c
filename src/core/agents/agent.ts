import type { AgentFacts } from '../base/bridge/agent-facts.js';
import type { Bridge } from '../base/bridge/bridge.js';
import type { Check } from '../base/check.js';
import type { Config } from '../base/config/schema.js';
import type { Job } from '../jobs/job.js';
import type { Driver } from '../jobs/supervision.js';
import type { Environment } from '../os/environment.js';
import type { DraftAgent } from './draft-agent.js';
import type { OwnerSide } from './owner-side.js';

/**
 * All that the rest of the bridge knows of an agent. Every process loads this value, so the larger parts are imported
 * on demand: a supervisor then holds neither the config code nor another agent's.
 */
export type Agent = AgentFacts & {
  /** Its name for people. Without one, they see its registered name. */
  title?: string;
  /** An agent that works only in drafts has no jobs of its own kind, and so neither of these two. */
  supervisor?(): Promise<{ driver: Driver }>;
  owner?(job: Job): Promise<{ owner: OwnerSide }>;
  /** How it runs in a sandboxed copy, if it can. */
  draft?: DraftAgent;
  /** Its lines in `bridge doctor`. */
  checks?(bridge: Bridge): Promise<Check[]>;
  /** The program that `install` and the greeting of `serve` look for. */
  program?(config: Config): AgentProgram;
};

export type AgentProgram = {
  /** A path, or a name on PATH. */
  name: string;
  /** For running it with `--version`. */
  env: Environment;
  /** The config key under which `install` stores the path that it found. */
  saveAs?: string[];
  /** Shown after its path in the greeting. */
  note?: string;
};
