import { tmpdir } from 'node:os';
import type { Bridge } from '../../base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../base/check.js';
import { BridgeError } from '../../base/errors.js';
import { digString, parseJson } from '../../base/text/json.js';
import { shellQuote } from '../../base/text/terminal.js';
import { newestJobs } from '../../jobs/queries.js';
import { type Environment, inheritedEnvironment } from '../../os/environment.js';
import { runProgram } from '../../os/run.js';
import { grantedPaths } from '../../workspace/grants.js';
import { resolveWorkspace } from '../../workspace/workspace.js';
import { versionChecks } from '../versions.js';
import { OPENCODE_SLOT } from './job.js';
import { checkWorkspace } from './policy.js';
import { jobDatabase, type Program, probeOpenCode } from './program.js';

type Login = { provider: string; isKey: boolean };

const PRODUCT = { key: 'opencode', title: 'OpenCode', upgrade: 'opencode upgrade' };
const LOGINS_TIMEOUT_MS = 60_000;

export async function opencodeChecks(bridge: Bridge): Promise<Check[]> {
  const { enabled, execution } = bridge.config.opencode;
  if (!enabled) return [];
  const probe = probeOpenCode(bridge);
  const checks = [await check('OpenCode', async () => `${(await probe).version} at ${(await probe).binary}`)];
  const program = await probe.catch(() => undefined);
  const version = program ? versionChecks(PRODUCT, program.version) : [];
  if (!execution.enabled) return [...checks, ...version];
  checks.push(await check('OpenCode jobs', () => inspectJobs(bridge)));
  if (program?.major === 2) checks.push(await check('OpenCode logins', () => inspectLogins(bridge, program)));
  return [...checks, ...version];
}

function inspectJobs(bridge: Bridge): Finding {
  const workspaces = grantedPaths(bridge, 'opencode');
  for (const workspace of workspaces) {
    if (resolveWorkspace(workspace)) checkWorkspace(bridge, workspace);
    else {
      const fix = 'Create it, or take it out of opencode.execution.allowed_workspaces.';
      return { status: 'FAIL', detail: `The workspace ${workspace} is not a folder.`, fix };
    }
  }
  const [unknown] = newestJobs(bridge, { state: 'unknown', slot: OPENCODE_SLOT }, 1);
  if (unknown) {
    const detail = `No job can start while the outcome of ${unknown.id} is unknown.`;
    return { status: 'WARN', detail, fix: `Review it, then run \`bridge jobs resolve ${unknown.id}\`.` };
  }
  const approval = bridge.config.opencode.execution.require_approval ? 'after your approval' : 'without approval';
  return `Jobs start ${approval}, with no sandbox, in ${workspaces.join(', ')}`;
}

/** Version 2 keeps logins in its database, and jobs have a database of their own. */
async function inspectLogins({ home }: Bridge, { binary }: Program): Promise<Finding> {
  const database = jobDatabase(home);
  const forJobs = providersOf(await storedLogins(binary, { OPENCODE_DB: database }));
  const owners = await storedLogins(binary, {});
  const missing = providersOf(owners).filter((provider) => !forJobs.includes(provider));
  if (missing.length === 0) return `Jobs have ${forJobs.join(', ') || 'no stored login, and you have none'}`;
  return {
    status: 'WARN',
    detail: `Jobs cannot use your stored login for ${missing.join(', ')}.`,
    fix: adviseLogin(shellQuote(binary), shellQuote(database), owners),
  };
}

/**
 * Only an API key is safe to copy: when a job renews its copy of a browser login, the owner's can stop working.
 * The advice copies all keys or none, since exporting a single provider fails whenever OpenCode's plugins take over 5 s to start.
 */
function adviseLogin(program: string, database: string, owners: Login[]): string {
  const asJob = `OPENCODE_DB=${database} ${program} auth`;
  return owners.every(({ isKey }) => isKey)
    ? `Give them a copy of all your keys: ${program} auth export --standalone | ${asJob} import --standalone`
    : `Log in once for them: ${asJob} login --standalone`;
}

async function storedLogins(binary: string, where: Environment): Promise<Login[]> {
  const options = { env: { ...inheritedEnvironment(), ...where }, cwd: tmpdir(), timeoutMs: LOGINS_TIMEOUT_MS };
  const { stdout } = await runProgram(binary, ['auth', 'export', '--standalone'], options);
  const logins = parseJson(stdout.toString());
  if (!Array.isArray(logins)) {
    throw new BridgeError(
      'not_configured',
      'OpenCode did not list its logins.',
      'Run `opencode auth list` to see why.',
    );
  }
  return logins.flatMap((login) => {
    const provider = digString(login, 'integrationID');
    return provider ? { provider, isKey: digString(login, 'value', 'type') === 'key' } : [];
  });
}

function providersOf(logins: Login[]): string[] {
  return [...new Set(logins.map(({ provider }) => provider))];
}
