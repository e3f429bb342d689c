import { userInfo } from 'node:os';
import { attempt } from '../../base/attempt.js';
import type { Bridge } from '../../base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../base/check.js';
import { ownerCommand } from '../../base/config/owner-command.js';
import { digString } from '../../base/text/json.js';
import { findProgram } from '../../os/find.js';
import { versionChecks } from '../versions.js';
import { codexVersion, isLoggedIn } from './health.js';
import { locateCodexHome, readOwnerSettings } from './owner-settings.js';
import { proveSandbox } from './proof.js';
import { variablesLeftOut } from './shell.js';

export async function codexChecks(bridge: Bridge): Promise<Check[]> {
  const { enabled, binary } = bridge.config.codex;
  if (!enabled) return [{ name: 'Codex', status: 'PASS', detail: 'Switched off' }];
  if (!findProgram(bridge.home, binary)) return [notFound(bridge)];
  const version = await codexVersion(bridge);
  return Promise.all([
    check('Codex', () => sandbox(bridge, version)),
    ...versionChecks({ key: 'codex', title: 'Codex', upgrade: 'npm install -g @openai/codex' }, version),
    check('Codex login', () => login(bridge)),
    check('Codex settings', settingsLeftOut),
  ]);
}

async function sandbox(bridge: Bridge, version: string): Promise<Finding> {
  const { home, config } = bridge;
  await proveSandbox(bridge);
  if (!config.codex.hide_protected_paths) {
    const detail = `${version}, sandbox works, but jobs can read ~/.ssh and the bridge's home, and read-only jobs cannot write temporary files.`;
    return { status: 'WARN', detail, fix: ownerCommand(home, 'config', 'unset', 'codex.hide_protected_paths') };
  }
  return `${version}, sandbox works and hid a decoy in the bridge's home`;
}

function settingsLeftOut(): Finding {
  const { leftOut } = readOwnerSettings(locateCodexHome());
  const variables = variablesLeftOut();
  const detail = [
    leftOut.length > 0 ? `Left out of jobs, from config.toml: ${leftOut.join(', ')}.` : 'Jobs get your config.toml.',
    ...(variables.length > 0
      ? [`Variables left out include ${variables.join(', ')}; \`workspace add DIR --env NAME=VALUE\` adds one.`]
      : []),
  ].join(' ');
  // Codex runs commands with the account's login shell. It replaces one that it does not know, such as fish, with bash.
  // A container's user may have no entry in /etc/passwd.
  const shell = attempt(() => userInfo().shell) ?? '';
  if (!/\/(sh|pwsh)$/.test(shell)) return detail;
  const lack = `With the login shell ${shell}, jobs also lack their workspace's variables, and folders on PATH that jobs can write.`;
  return { status: 'WARN', detail: `${detail} ${lack}`, fix: 'chsh -s /bin/bash' };
}

/** A configured path with no program there is a failure. If Codex was simply never installed, it is only a warning. */
function notFound({ home, config }: Bridge): Check {
  const install = `Install it with \`npm install -g @openai/codex\`, then run \`${ownerCommand(home, 'install')}\``;
  return {
    name: 'Codex',
    status: config.codex.binary === 'codex' ? 'WARN' : 'FAIL',
    detail: `Not found: there is no program ${config.codex.binary}.`,
    fix: `${install}. To do without it: ${ownerCommand(home, 'config', 'set', 'codex.enabled', 'false')}`,
  };
}

async function login(bridge: Bridge): Promise<Finding> {
  const { settings, env } = readOwnerSettings(locateCodexHome());
  const provider = digString(settings, 'model_provider') ?? 'openai';
  const variable = digString(settings, 'model_providers', provider, 'env_key');
  if (variable && !env[variable]) {
    const detail = `The provider ${provider} takes its key from ${variable}, which is not set.`;
    return { status: 'WARN', detail, fix: `Export ${variable} where your client starts.` };
  }
  if (provider !== 'openai') return `Uses the provider ${provider}`;
  if (env.CODEX_API_KEY || (await isLoggedIn(bridge))) return 'Logged in';
  return { status: 'WARN', detail: 'Codex is not logged in.', fix: 'codex login' };
}
