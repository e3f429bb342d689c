// Clients and systemd start the bridge in an almost empty environment, so a launch line spells out all that it needs.
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Home } from '../base/home.js';
import { LAUNCH_ROOT } from '../base/installation.js';
import { shellQuote } from '../base/text/terminal.js';
import type { Environment } from './environment.js';
import { trustedPath } from './search-path.js';

/** `env` holds only paths, never secrets: launch lines are written into other programs' files. */
export type LaunchLine = { command: string; args: string[]; env: Environment };

export const LAUNCHER: string = join(LAUNCH_ROOT, 'bin/run.js');

const PLACES = [
  ...['CODEX_HOME', 'HERMES_HOME', 'CLAUDE_CONFIG_DIR', 'GEMINI_CLI_HOME', 'QWEN_HOME'],
  ...['RUSTUP_HOME', 'CARGO_HOME', 'GOPATH', 'GOMODCACHE'],
  ...['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'XDG_CACHE_HOME'],
];

/** The line that runs `bridge WORDS` on this home. It carries the owner's PATH, so that the agents are found. */
export function launchLine(home: Home, ...words: string[]): LaunchLine {
  const places = PLACES.flatMap((name) => (process.env[name] ? [[name, resolve(process.env[name])]] : []));
  return {
    command: process.execPath,
    args: [LAUNCHER, ...words, '--home', home.root],
    env: { ...trustedPath(lastingPath()), ...Object.fromEntries(places) },
  };
}

/** The command and its arguments, for a shell. */
export function formatLaunchLine({ command, args }: LaunchLine): string {
  return [command, ...args].map(shellQuote).join(' ');
}

/** Adds Node's folder, which Codex's launcher needs. Drops relative entries and npx's, which may be in a workspace. */
function lastingPath(): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), dirname(process.execPath)];
  const lasting = folders.filter((folder) => isAbsolute(folder) && !folder.endsWith('/node_modules/.bin'));
  return [...new Set(lasting)].join(delimiter);
}
