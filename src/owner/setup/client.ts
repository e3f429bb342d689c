import type { JsonObject } from '../../core/base/text/json.js';
import type { LaunchLine } from '../../core/os/launch-line.js';

export const CLIENT_NAMES = [
  'codex',
  'claude-code',
  'claude-desktop',
  'cursor',
  'gemini',
  'opencode',
  'vscode',
] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];

/** The name of the bridge's entry in a client's list of MCP servers. */
export const SERVER_NAME = 'bridge';

/** Longer than the slowest tool call, which may take 120 s. */
export const TOOL_TIMEOUT_SECONDS = 150;

/** One settings file of one client. `windows` marks a client that runs on the Windows side of WSL. */
export type Target = { client: ClientName; file: string; project: string | null; windows: boolean };

/** What differs between the MCP clients that start the bridge by themselves. */
export type Client = {
  title: string;
  /** What else stands between the user's entry and the tools. */
  caveat?: string;
  /** Finds the settings file that lists the user's MCP servers, or the project's. */
  locate(project: string | null): Promise<Omit<Target, 'client' | 'project'>>;
  isInstalled(target: Target): boolean;
  /** Builds the bridge's entry, keeping what the owner added to the `existing` one. */
  entry(launch: LaunchLine, existing: JsonObject): JsonObject;
  /** The entry as the text that a person would paste. */
  format(entry: JsonObject): string;
  read(target: Target): JsonObject | undefined;
  /** Passing undefined removes the bridge's entry. */
  write(target: Target, entry: JsonObject | undefined): Promise<void>;
};
