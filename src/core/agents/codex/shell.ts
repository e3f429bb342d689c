// The environment of a job's commands.
//
// Codex starts each command through a helper that runs outside the sandbox, with the command's own environment, and
// that looks for `bwrap` on PATH. So whatever could lead it to a program that a job wrote (the whole PATH, the owner's
// variables) is left to a start-up file, which the shell reads inside the sandbox. That also keeps secrets out of argv.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../base/text/json.js';
import { shellQuote } from '../../base/text/terminal.js';
import type { Environment } from '../../os/environment.js';
import { FAMILY_VARIABLE } from '../../os/terminate.js';
import { TOOL_VARIABLES } from '../../os/tool-variables.js';
import { NETWORK_VARIABLES } from './owner-settings.js';

const INHERITED = ['PATH', 'TZ', ...TOOL_VARIABLES];

/** The names of variables here that look like a tool's setting, and that a job does not get. */
export function variablesLeftOut(): string[] {
  const names = Object.keys(process.env).filter((name) => /^[A-Z]\w*(_HOME|_ROOT|_DIR|_PREFIX|PATH)$/.test(name));
  return names.filter((name) => !INHERITED.includes(name) && !/^(BRIDGE|CODEX|HERMES|XDG)_/.test(name)).sort();
}

export function startupFolder(tempFolder: string): string {
  return join(tempFolder, '.shell');
}

/** Writes the start-up file, and returns Codex's `shell_environment_policy`. */
export function prepareShell(network: boolean, own: Environment, tempFolder: string, jobId?: string): JsonObject {
  const { PATH, ...tools } = valuesOf(INHERITED);
  const variables = { ...(network && valuesOf(NETWORK_VARIABLES)), ...own };
  const lines = [
    // A shell that a command starts must keep the PATH that the command gave it.
    'unset BASH_ENV ZDOTDIR',
    // Codex's own PATH stays at the end, for the `rg` that it brings.
    ...(PATH ? [`export PATH=${shellQuote(PATH)}:"$PATH"`] : []),
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellQuote(value)}`),
  ];
  const folder = startupFolder(tempFolder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.zshenv'), `${lines.join('\n')}\n`, { mode: 0o600 });
  const set = {
    ...tools,
    // The helper runs in a session of its own. If a part of it loses its parent, only this says whose it is.
    ...(jobId && { [FAMILY_VARIABLE]: jobId }),
    TMPDIR: tempFolder,
    ZDOTDIR: folder,
    // bash expands this value itself, so no character of the folder's name needs escaping.
    BASH_ENV: '$ZDOTDIR/.zshenv',
    // A first-level bash in Codex's sandbox takes itself for a remote shell, and reads the owner's ~/.bashrc instead.
    SHLVL: '1',
  };
  return { inherit: 'core', set };
}

function valuesOf(names: string[]): Environment {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}
