import { homedir } from 'node:os';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { lastWords, plainCause } from '../../jobs/cause.js';
import { runOnTrial, TRIAL_FOLDER } from '../../os/sandbox/probe.js';
import type { Mount, Support } from '../../os/sandbox/sandbox.js';
import { findToolchains } from '../../os/sandbox/toolchains.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import type { DraftPlanner } from '../draft-agent.js';

/** What the agent prints for `--version` when it sees only what a job would. A wrapper script may need more than that. */
export async function versionInSandbox(bridge: Bridge, planner: DraftPlanner, support: Support): Promise<string> {
  const { program, installation } = await planner.plan(planner.locate(bridge), {}, bridge);
  const { paths } = protectionOf(bridge);
  const { mounts, ...rest } = findToolchains({ workspace: TRIAL_FOLDER, hidden: paths, programs: [program] });
  const shares = installation.map((path): Mount => ({ kind: 'share', source: path, target: path }));
  const view = { ...rest, home: homedir(), mounts: [...mounts, ...shares] };
  const { exitCode, stdout, stderr } = await runOnTrial(bridge.home, support, view, {
    file: program,
    args: ['--version'],
  });
  if (exitCode === 0) return plainCause(stdout.toString());
  const message = `${program} does not run inside the sandbox (exit code ${exitCode}). ${lastWords(stderr.toString())}`;
  const action = `If it is a wrapper, set ${planner.programKey.join('.')} to the program itself. Otherwise reinstall it.`;
  throw new BridgeError('unavailable', message.trim(), action);
}
