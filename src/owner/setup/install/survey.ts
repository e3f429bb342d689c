// What is on this machine, and what `install` could do about it. Nothing is changed here.
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { NO_SELF_INSTALL } from '../../../core/agents/hermes/self-installing.js';
import { apiSetting, approvalSettings, isApiServerOn, MIN_KEY_CHARS } from '../../../core/agents/hermes/settings.js';
import { attempt } from '../../../core/base/attempt.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { type HermesFiles, hermesFiles } from '../../../core/base/config/hermes-files.js';
import { parseConfig } from '../../../core/base/config/load.js';
import { BridgeError, toBridgeError } from '../../../core/base/errors.js';
import { expandTilde, type Home } from '../../../core/base/home.js';
import { clip } from '../../../core/base/text/code-points.js';
import { type Change, previewConfig } from '../../../core/os/edit-config.js';
import { basicEnvironment, type Environment } from '../../../core/os/environment.js';
import { findProgram } from '../../../core/os/find.js';
import { runProgram } from '../../../core/os/run.js';
import { agentPrograms } from '../../../toolsets/agents.js';
import { SHORTEST_USEFUL_APPROVAL_SECONDS } from '../../doctor/hermes.js';
import type { Target } from '../client.js';
import { CLIENTS, usualTargets } from '../clients/connect.js';
import { needsLink } from '../command-link.js';
import { agentPlaces } from '../default-config.js';

/** `version` is what the program printed, and null if it did not run. */
export type FoundAgent = { name: string; binary: string | null; version: string | null; problem?: string };

export type Survey = {
  agents: FoundAgent[];
  /** The settings that say where the agents are. */
  places: Change[];
  /** Null if Hermes has no home here, or is switched off. */
  hermes: { files: HermesFiles; needsApi: boolean; needsApprovals: boolean } | null;
  /** The clients that are installed and have no entry for the bridge. */
  clients: Target[];
  /** True if the shell does not find this copy, and a link would fix that. */
  needsLink: boolean;
};

const VERSION_TIMEOUT_MS = 60_000;

export async function survey(bridge: Bridge, hermesHome?: string): Promise<Survey> {
  const { home } = bridge;
  const wanted = [...agentPlaces(bridge), ...(hermesHome === undefined ? [] : [chosenHermes(hermesHome)])];
  const { config } = parseConfig(previewConfig(home, wanted), home.configFile);
  const files = hermesFiles(home, config);
  // The chosen home need not be the one that Hermes was installed into.
  const hermesEnv = {
    ...basicEnvironment(['AWS_EC2_METADATA_DISABLED']),
    ...NO_SELF_INSTALL,
    HERMES_HOME: dirname(files.env),
  };
  const programs = [{ title: 'Hermes', name: 'hermes', env: hermesEnv, saveAs: undefined }, ...agentPrograms(config)];
  const agents = await Promise.all(programs.map(({ title, name, env }) => prove(home, title, name, env)));
  const codexRuns = agents.some(({ name, version }) => name === 'Codex' && version);
  const places = wanted.filter(({ key }) => key[0] !== 'codex' || codexRuns);
  for (const [index, { binary, version }] of agents.entries()) {
    const key = programs[index]?.saveAs;
    if (key && version) places.push({ key, value: binary });
  }
  return {
    agents,
    places,
    hermes: config.hermes.enabled && existsSync(dirname(files.env)) ? hermesNeeds(files) : null,
    clients: (await usualTargets()).filter(isWaiting),
    needsLink: needsLink(),
  };
}

function chosenHermes(folder: string): Change {
  const path = resolve(expandTilde(folder));
  if (existsSync(path)) return { key: ['hermes_env'], value: join(path, '.env') };
  throw new BridgeError('not_found', `There is no folder ${path}.`, "Name the one that holds Hermes's config.yaml.");
}

/** Runs the agent with `--version`, since a file of the right name may be a dead link or a broken install. */
async function prove(home: Home, name: string, program: string, env: Environment): Promise<FoundAgent> {
  let binary: string | null = null;
  try {
    binary = findProgram(home, program) ?? null;
    if (!binary) return { name, binary, version: null };
    const { exitCode, stdout } = await runProgram(binary, ['--version'], {
      env,
      cwd: tmpdir(),
      timeoutMs: VERSION_TIMEOUT_MS,
    });
    const [firstLine = ''] = stdout.toString().trim().split('\n');
    if (exitCode === 0 && /\d/.test(firstLine)) return { name, binary, version: clip(firstLine, 80) };
    return { name, binary, version: null, problem: `It printed no version, and ended with code ${exitCode}.` };
  } catch (cause) {
    return { name, binary, version: null, problem: toBridgeError(cause).message };
  }
}

function hermesNeeds(files: HermesFiles): Survey['hermes'] {
  const { mode, timeoutSeconds } = approvalSettings(files);
  return {
    files,
    needsApi: !isApiServerOn(files) || String(apiSetting(files, 'key')).length < MIN_KEY_CHARS,
    needsApprovals: mode !== 'manual' || timeoutSeconds < SHORTEST_USEFUL_APPROVAL_SECONDS,
  };
}

function isWaiting(target: Target): boolean {
  const client = CLIENTS[target.client];
  // The `doctor` run at the end of `install` reports settings that cannot be read.
  return attempt(() => client.isInstalled(target) && client.read(target) === undefined) ?? false;
}
