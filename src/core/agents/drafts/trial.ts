import { homedir } from 'node:os';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError, toBridgeError } from '../../base/errors.js';
import { dig, digString, parseJson } from '../../base/text/json.js';
import { lastWords, plainCause } from '../../jobs/cause.js';
import { BARE_PATH } from '../../os/environment.js';
import { runOnTrial, TRIAL_FOLDER, type TrialView } from '../../os/sandbox/probe.js';
import type { Support } from '../../os/sandbox/sandbox.js';
import { shareOf } from '../../os/sandbox/sandbox.js';
import { findToolchains } from '../../os/sandbox/toolchains.js';
import type { Launch } from '../../os/start.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import { loadAcpRunner } from '../acp/agents.js';
import type { DraftPlan, DraftPlanner } from '../draft-agent.js';
import { ATTACHMENTS_TARGET } from '../draft-attachments.js';
import { prepareTurn } from '../draft-home.js';
import { RELAY } from './services.js';
import { checkSharedPath } from './view.js';

const ADVICE_ON_COMMAND =
  'Check that its --command starts an ACP server. Give a script by its absolute path, and --share each file or folder that it needs.';

/** What the agent prints for `--version` when it sees only what a job would. A wrapper script may need more than that. */
export async function versionInSandbox(bridge: Bridge, planner: DraftPlanner, support: Support): Promise<string> {
  const plan = await planner.plan(planner.locate(bridge), {}, bridge);
  const { program } = plan;
  const view = viewFor(bridge, plan);
  const { exitCode, stdout, stderr } = await runOnTrial(bridge.home, support, view, {
    file: program,
    args: ['--version'],
  });
  if (exitCode === 0) return plainCause(stdout.toString());
  const message = `${program} does not run inside the sandbox (exit code ${exitCode}). ${lastWords(stderr.toString())}`;
  throw new BridgeError('unavailable', message.trim(), adviceOnProgram(planner));
}

/** Has an ACP agent open a session as it would for a job, and gives the version that it tells. No model is reached. */
export async function sessionInSandbox(bridge: Bridge, planner: DraftPlanner, support: Support): Promise<string> {
  const plan = await planner.plan(planner.locate(bridge), {}, bridge);
  const { runner } = await loadAcpRunner();
  const view = viewFor(bridge, plan);
  const turn = {
    ...{ home: view.home, workspace: TRIAL_FOLDER, path: view.variables.PATH ?? BARE_PATH },
    ...{ relay: `http://127.0.0.1:${RELAY.port}`, session: null },
  };
  const prepare = (folder: string): Launch => prepareTurn(runner, { ...plan, shares: [] }, folder, turn).launch;
  const ran = await runOnTrial(bridge.home, support, view, prepare).catch((cause: unknown) => {
    if (toBridgeError(cause).code !== 'unavailable') throw cause;
    const action = 'Check that its command makes it speak ACP on stdin and stdout.';
    throw new BridgeError('unavailable', 'It opened no session inside the sandbox within a minute.', action);
  });
  const events = ran.stdout.toString().split('\n').map(parseJson);
  const said = (field: string): string =>
    plainCause(events.map((event) => digString(event, field)).find(Boolean) ?? '');
  if (ran.exitCode === 0) return said('version');
  // An agent that has told its reason in the protocol prints only a dump of the same.
  const isExplained = events.some((event) => dig(event, 'exited') === false);
  const printed = isExplained ? '' : lastWords(ran.stderr.toString());
  const message = `It opens no session inside the sandbox. ${said('message')} ${printed}`;
  const action = planner.product ? adviceOnProgram(planner) : ADVICE_ON_COMMAND;
  throw new BridgeError('unavailable', message.trim(), action);
}

function adviceOnProgram({ programKey }: DraftPlanner): string {
  return `If it is a wrapper, set ${programKey.join('.')} to the program itself. Otherwise reinstall it.`;
}

function viewFor(bridge: Bridge, plan: DraftPlan): TrialView {
  const { program, installation, sharedPaths = [] } = plan;
  const protection = protectionOf(bridge);
  for (const path of sharedPaths) checkSharedPath(path, protection);
  const { mounts, ...rest } = findToolchains({
    workspace: TRIAL_FOLDER,
    hidden: protection.paths,
    programs: [program],
  });
  const shares = [...installation, ...sharedPaths].map((path) => shareOf(path));
  return { ...rest, home: homedir(), mounts: [...mounts, ...shares], empty: [ATTACHMENTS_TARGET] };
}
