import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HermesError } from '../../core/agents/hermes/client.js';
import { type HermesHealth, hermesHealth } from '../../core/agents/hermes/health.js';
import { apiSetting, approvalSettings, isApiServerOn, MIN_KEY_CHARS } from '../../core/agents/hermes/settings.js';
import { isFrom021 } from '../../core/agents/hermes/traits.js';
import { versionChecks } from '../../core/agents/versions.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding, type Problem } from '../../core/base/check.js';
import { type HermesFiles, hermesFiles } from '../../core/base/config/hermes-files.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { dig, digNumber, digString, parseJson } from '../../core/base/text/json.js';
import { inspectProcess } from '../../core/os/identity.js';

/** With a shorter approval timeout, a request has usually expired before anybody looks. */
export const SHORTEST_USEFUL_APPROVAL_SECONDS = 300;

const RESTART_HERMES = 'hermes gateway restart';

export async function hermesChecks(bridge: Bridge): Promise<{ checks: Check[]; health?: HermesHealth }> {
  const files = hermesFiles(bridge.home, bridge.config);
  if (!bridge.config.hermes.enabled) return { checks: [{ name: 'Hermes', status: 'PASS', detail: 'Switched off' }] };
  if (!existsSync(files.env) && !existsSync(files.config)) return { checks: [notInstalled(bridge, files)] };

  let health: HermesHealth | undefined;
  const server = await check('Hermes', async () => {
    const problem = settingsProblem(bridge, files);
    if (problem) return problem;
    try {
      health = await hermesHealth(bridge);
      return `${health.version ?? 'An unknown version'} at ${health.api_url}, key accepted`;
    } catch (error) {
      if (error instanceof HermesError && error.fault === 'refused')
        return { ...explainSilence(files, error), awaits_start: true };
      if (error instanceof HermesError && error.fault === 401) return wrongKey(files);
      throw error;
    }
  });
  const version = health
    ? versionChecks({ key: 'hermes', title: 'Hermes', upgrade: 'hermes update' }, health.version ?? '')
    : [];
  return {
    checks: [server, ...version, await check('Hermes approvals', () => approvals(bridge, files, health))],
    health,
  };
}

function notInstalled({ home }: Bridge, files: HermesFiles): Check {
  const install = `Install it with \`pip install hermes-agent aiohttp\` and \`hermes setup\``;
  const without = ownerCommand(home, 'config', 'set', 'hermes.enabled', 'false');
  return {
    name: 'Hermes',
    status: 'WARN',
    detail: `Not found: there are no settings in ${dirname(files.env)}.`,
    fix: `${install}, then run \`${ownerCommand(home, 'install')}\`. To do without it: ${without}`,
  };
}

function settingsProblem({ home }: Bridge, files: HermesFiles): Finding | undefined {
  const fix = ownerCommand(home, 'install', '--hermes-api');
  if (!isApiServerOn(files)) return { status: 'WARN', detail: 'Its API server is switched off.', fix };
  if (String(apiSetting(files, 'key')).length >= MIN_KEY_CHARS) return undefined;
  return { status: 'FAIL', detail: `Its API key has under ${MIN_KEY_CHARS} characters, so it will not listen.`, fix };
}

/** Finds out why Hermes does not answer. Its state file says "running" even after a kill or a failed API start. */
function explainSilence(files: HermesFiles, refusal: HermesError): Problem {
  const state = parseJson(readSettingsFile(join(dirname(files.env), 'gateway_state.json')) ?? '');
  const daemon = inspectProcess(digNumber(state, 'pid') ?? -1);
  const isUp = daemon && !daemon.zombie && daemon.startTicks === dig(state, 'start_time');
  if (!isUp) return { status: 'FAIL', detail: `${refusal.message} Hermes is not running.`, fix: 'hermes gateway run' };

  const detail = `${refusal.message} Hermes says that it is running.`;
  if (digString(state, 'platforms', 'api_server', 'state') !== undefined) {
    return {
      status: 'FAIL',
      detail,
      fix: `${RESTART_HERMES}. If that does not help, check that api_url and its port agree.`,
    };
  }
  const fix = `${RESTART_HERMES}. If that does not help, run \`pip install aiohttp\` in its Python.`;
  return { status: 'FAIL', detail: `${detail} It started without its API server.`, fix };
}

function wrongKey(files: HermesFiles): Finding {
  const fix = `If the key is new, restart Hermes: ${RESTART_HERMES}. Else set hermes_env to the running profile's .env.`;
  return { status: 'FAIL', detail: `It refuses the key from the settings in ${dirname(files.env)}.`, fix };
}

function approvals({ home }: Bridge, files: HermesFiles, health: HermesHealth | undefined): Finding {
  const { mode, timeoutSeconds } = approvalSettings(files, isFrom021(health ?? {}));
  const warn = (detail: string): Finding => ({
    status: 'WARN',
    detail,
    fix: ownerCommand(home, 'install', '--manual-approvals'),
  });
  if (mode === 'smart') return warn('In smart mode a model may approve a dangerous command, and you are not asked.');
  if (mode === 'off') return warn('They are off: Hermes runs every command without asking.');
  if (timeoutSeconds >= SHORTEST_USEFUL_APPROVAL_SECONDS) return `Manual, with ${timeoutSeconds} s to answer`;
  return warn(`A request expires after ${timeoutSeconds} s, usually before anybody looks.`);
}
