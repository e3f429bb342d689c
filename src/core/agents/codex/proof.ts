// Codex exits 0 from a job whose sandbox cannot start, and a version may ignore settings that it does not know. So the
// sandbox is tried by itself, with a job's settings. No model is involved.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import { ownerCommand } from '../../base/config/owner-command.js';
import { BridgeError } from '../../base/errors.js';
import type { AgentSandbox } from '../../jobs/launch.js';
import { makeTempFolder, removeTempFolder } from '../../jobs/temp-folder.js';
import { runCodex } from './health.js';
import { locateCodexHome } from './owner-settings.js';
import { protectedFromCodex } from './policy.js';
import { sandboxSettings, toOverrides } from './sandbox.js';
import { findCodex } from './submit.js';

/** Throws unless the sandbox starts and, where the owner has not switched that off, hides the bridge's home. */
export async function proveSandbox(bridge: Bridge): Promise<void> {
  const hides = bridge.config.codex.hide_protected_paths;
  const decoy = hides ? await tryDecoy(bridge) : undefined;
  if (decoy === 'hidden') return;
  if ((await runCodex(bridge, ['sandbox', '--', 'true'])).exitCode !== 0) {
    const action =
      'Run `codex sandbox -- true` to see why. It needs a recent Codex and, on Linux, unprivileged user namespaces.';
    throw new BridgeError(
      'unavailable',
      "Codex's sandbox does not start, so every command of a job would fail.",
      action,
    );
  }
  if (!hides) return;
  const message =
    decoy === 'read'
      ? "This Codex does not hide the protected folders: a command in its sandbox read a decoy in the bridge's home."
      : "This Codex's sandbox does not start with the settings that hide the protected folders, so jobs would fail.";
  const switchOff = ownerCommand(bridge.home, 'config', 'set', 'codex.hide_protected_paths', 'false');
  const action = `Update it with \`npm install -g @openai/codex\`. To let jobs read those folders instead: ${switchOff}`;
  throw new BridgeError('unavailable', message, action);
}

async function tryDecoy(bridge: Bridge): Promise<'hidden' | 'read' | 'failed'> {
  const { home } = bridge;
  const [own, other] = [randomUUID(), randomUUID()];
  try {
    const tempFolder = makeTempFolder(home, own);
    const files = [join(tempFolder, 'control'), join(makeTempFolder(home, other), 'decoy')];
    for (const file of files) writeFileSync(file, '');
    const hidden = protectedFromCodex(bridge);
    const access: AgentSandbox = { sandbox: 'agent', variables: {}, hidden, writes: [], network: false };
    const details = { binary: findCodex(bridge), codexHome: locateCodexHome(), policyRoot: '/', variables: {} };
    const settings = toOverrides(sandboxSettings(access, { workFolder: tempFolder, tempFolder }, details));
    // The control file must be readable. Otherwise a sandbox in which nothing at all can be read would pass.
    // The shell opens both files itself, so the result does not depend on what is on PATH.
    const command = ['/bin/sh', '-c', 'true <"$0" && { true <"$1" && echo read || echo hidden; }', ...files];
    const said = (await runCodex(bridge, ['sandbox', ...settings, '--', ...command])).stdout.toString().trim();
    return said === 'hidden' || said === 'read' ? said : 'failed';
  } finally {
    for (const id of [own, other]) removeTempFolder(home, id);
  }
}
