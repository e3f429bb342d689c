import type { CodexMode } from '../../base/config/sections/codex.js';
import type { ChildReport, ChildSpec } from '../../jobs/child/agent.js';
import type { Job } from '../../jobs/job.js';
import type { Environment } from '../../os/environment.js';

export type Usage = Record<string, number>;

/** What the owner has added to a workspace's jobs. An approval shows these, and is valid only for exactly these. */
export type Grants = { network: boolean; variables: Environment };

export const NO_GRANTS: Grants = { network: false, variables: {} };

/** By real path, how a write job may use the folders inside its own that have a rule. */
export type InnerFolders = Record<string, 'read' | 'write'>;

export type CodexSpec = ChildSpec & {
  binary: string;
  codexHome: string;
  mode: CodexMode;
  /** The configured folder whose policy covers the workspace. */
  policyRoot: string;
  /** Empty if the owner has switched the hiding off. A job that version 0.1.0 stored lacks this and `grants`. */
  protectedPaths?: string[];
  grants?: Grants;
  /** Only for a write job. It is worked out again at approval. */
  innerFolders?: InnerFolders;
  model: string | null;
  effort: string | null;
  /** The workspace as the caller spelt it, which is what a context remembers. */
  askedWorkspace: string;
  resumesJob: string | null;
  /** Set on a read-only follow-up to a job that could write. */
  lostWriting?: true;
};

export type CodexReport = ChildReport & {
  turn: 'completed' | 'failed';
  lastError: string;
  /** Codex counts tokens for the whole thread, not for the turn. */
  threadUsage: Usage;
  sandboxBroken: boolean;
  /** The guarded names that the workspace lacked at the start. An empty folder of such a name is a placeholder. */
  freeNames: string[];
};

/** Its `sessionId` is Codex's thread id. */
export type CodexJob = Job<CodexSpec, CodexReport>;

export const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
