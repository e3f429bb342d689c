// The job engine and the path rules lie below the agents' folders, and so cannot import them. Each program of the
// bridge hands over the registered agents when it starts, and the lower layers ask here.
import type { AuditEvent } from '../audit/log.js';
import type { Config } from '../config/schema.js';
import type { CodexMode } from '../config/sections/codex.js';

export type JobStep = Required<Pick<AuditEvent, 'action' | 'outcome' | 'details'>>;

export type AuditedJob = { id: string; nativeId: string | null; workspace: string | null; spec: object };

/** A config key that lists folders. */
export type FolderList = {
  key: string;
  folders: (string | { path: string; modes?: CodexMode[]; name?: string })[];
  /** Whether a folder that names no modes of its own may be written. */
  writes: boolean;
  /** False while the config has the list's user switched off. */
  enabled?: boolean;
  /** A folder's subfolders do not count as granted. */
  noSubfolders?: true;
  /** The list may be empty only while the `enabled` key beside it is false. */
  needsOne?: true;
};

export type AgentFacts = {
  /** The folders in which the config lets its jobs work. */
  folders?(config: Config): FolderList;
  /** The files and folders that hold its logins and settings. They are protected, whether or not it is in use. */
  privatePaths?(): (string | undefined)[];
  /** The audit events for one step of a job, where its words differ from the engine's. */
  auditWords?(step: JobStep, job: AuditedJob, pids: JobPids): (JobStep & { subject?: string })[];
  /** Whether a stored job with this `spec.mode` could write in its workspace. */
  couldWrite?(mode: string | null): boolean;
};

export type JobPids = { supervisor: number | null; child: number | null };

let known: Record<string, AgentFacts> | undefined;

export function setAgentFacts(agents: Record<string, AgentFacts>): void {
  known = agents;
}

/** By agent name. It throws rather than answer with no agents, which would leave their logins unprotected. */
export function agentFacts(): Record<string, AgentFacts> {
  if (!known) throw new Error('setAgentFacts was not called.');
  return known;
}
