import type { ChildReport, ChildSpec } from '../../jobs/child/agent.js';
import type { Job } from '../../jobs/job.js';

export type Major = 1 | 2;

export type OpenCodeSpec = ChildSpec & {
  binary: string;
  major: Major;
  model: string;
  resumesJob: string | null;
  /** The session to name to OpenCode. Null for a first turn on version 1, which makes up its own id. */
  nativeSession: string | null;
  /** Where version 2 keeps the session. Null is the owner's own database, for an imported job. */
  database: string | null;
  ignoreProjectConfig: boolean;
};

export type OpenCodeReport = ChildReport & {
  /** The session that the first event named. */
  nativeSession: string;
  /** It wrote a message, or ended a step of its own accord. */
  responded: boolean;
  /** Its latest step was the last of a turn. */
  turnEnded: boolean;
  error?: { message: string; aboutLogin: boolean };
  /** The first tool that OpenCode's permission rules did not let it use. */
  refusedTool: string;
  /** It asked for a permission. Nobody can answer during a job, so it is stopped. */
  askedPermission: boolean;
  usage: Record<string, number>;
};

/** Its `sessionId` is made by the bridge, and may differ from OpenCode's own. */
export type OpenCodeJob = Job<OpenCodeSpec, OpenCodeReport>;

/** All OpenCode jobs share one slot, which has room for one. */
export const OPENCODE_SLOT = 'opencode';

export const SESSION_ID = /^ses_[A-Za-z0-9]{8,64}$/;

/** A job that failed for this reason is shown as `permission_required`. */
export const PERMISSION_REASON = 'native_permission_request';
