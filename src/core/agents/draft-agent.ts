// How an agent runs in a draft: in a private home, with the relay for its provider, and with no credential.
import type { Bridge } from '../base/bridge/bridge.js';
import type { JsonObject } from '../base/text/json.js';
import type { ChildAgent, ChildReport, ChildSpec } from '../jobs/child/agent.js';
import type { Job, Warning } from '../jobs/job.js';
import type { Route } from '../jobs/relay/route.js';
import type { Trouble } from '../jobs/relay/trouble.js';
import type { Launch } from '../os/start.js';
import type { TranscriptEntry } from './owner-side.js';
import type { Product } from './versions.js';

/** The two halves load apart, so that a supervisor holds no config code. */
export type DraftAgent = {
  planner(): Promise<{ planner: DraftPlanner }>;
  runner(): Promise<{ runner: DraftRunner }>;
};

/** What is left out is taken from the owner's settings for the agent. */
export type ModelChoice = { model?: string; effort?: string };

/** A file or folder of the owner's, to bind read-only at `inHome` below the private home. */
export type Share = { source: string; inHome: string };

/** Stored with the job. It says where a credential is read from, and never holds one. */
export type DraftPlan = {
  program: string;
  model: string | null;
  effort: string | null;
  /** To bind read-only, each at its own path. */
  installation: string[];
  /** The owner's instructions and skills. */
  shares: Share[];
  /** What else the owner has shared with this agent, each at its own path. */
  sharedPaths?: string[];
};

/** The half for submission. Each method throws a `BridgeError` that says why the agent is not ready. */
export type DraftPlanner<Plan extends DraftPlan = DraftPlan> = {
  /** The config key that names the program. */
  programKey: string[];
  /** With this, doctor asks the program for its version inside the sandbox, and compares it with the tested ones. */
  product?: Product;
  /** The agent speaks ACP, so doctor has it open a session inside the sandbox, which also tells its version. */
  opensSession?: true;
  /** For an agent whose key the owner can save: the config key that names its file, and a check that throws. */
  keyFile?: { setting: string[]; check(key: string): void };
  locate(bridge: Bridge): string;
  /** The models that the owner's login can be relayed for. A provider may know others. */
  models(program: string, bridge: Bridge): Promise<string[]>;
  plan(program: string, choice: ModelChoice, bridge: Bridge): Promise<Plan>;
};

/** One job's surroundings, as the job sees them. */
export type Turn = {
  home: string;
  workspace: string;
  /** The value of PATH. */
  path: string;
  /** The relay's origin, such as `http://127.0.0.1:3129`. */
  relay: string;
  /** For a follow-up, `report.session` of the job before. */
  session: string | null;
};

export type DraftAgentReport = ChildReport & {
  /** The agent's own id for the conversation. */
  session: string;
  answered: boolean;
  /** What went wrong with its latest turn at the model, if anything did. */
  trouble?: Trouble;
  warnings: Warning[];
};

export type DraftAgentJob = Job<ChildSpec, DraftAgentReport>;

/** The half for the supervisor. `judge` gives the agent's own verdict, which `strictReader` then checks. */
export type DraftRunner<Plan extends DraftPlan = DraftPlan> = Pick<
  ChildAgent<DraftAgentJob>,
  'stopSignal' | 'observe' | 'judge'
> & {
  route(plan: Plan): Route;
  /** The generated settings, by their paths below the private home. */
  files(plan: Plan, turn: Turn): Record<string, string>;
  /** The program takes its prompt on stdin. `env` holds only what is particular to the agent. */
  launch(plan: Plan, turn: Turn): Launch;
  transcribe(event: JsonObject): TranscriptEntry[];
};
