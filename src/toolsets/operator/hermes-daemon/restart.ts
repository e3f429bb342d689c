import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readHermesConfig } from '../../../core/agents/hermes/sources.js';
import { BridgeError } from '../../../core/base/errors.js';
import { digString } from '../../../core/base/text/json.js';
import { isAlive, type ProcessId, signalProcess } from '../../../core/os/identity.js';
import { exclusively } from '../../../core/os/lock.js';
import { unitTexts } from '../../../core/os/service/systemd.js';
import { type Launch, startProgram } from '../../../core/os/start.js';
import type { Change } from '../change.js';
import { type Outcome, run } from '../commands/run.js';
import { hermesCommand } from '../hermes-cli.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import { findDaemon, sharedDaemonFolder } from './status.js';

type Child = ReturnType<typeof startProgram>;

const STOP_SECONDS = 20;
const START_SECONDS = 100;
const OUTPUT_LOG = 'logs/gateway-output.log';

/** Without a service we stop and start the daemon ourselves: `hermes gateway restart` would die with this call. */
export function planRestart(operator: Operator, profile: Profile): Change<Outcome & { gateway_pid: number | null }> {
  if (sharedDaemonFolder(operator, profile)) {
    const message = `The default profile's gateway serves ${profile.name} too.`;
    throw new BridgeError('conflict', message, 'Restart that of the default profile.');
  }
  // Throws if the config is broken, so that we do not stop a daemon which could not start again.
  readHermesConfig(profile.files);
  const service = hasService(profile);
  const launch = hermesCommand(operator, profile, 'gateway', service ? 'restart' : 'run');
  const restart = async () => {
    const old = findDaemon(profile.folder).id;
    const outcome = service ? await run(operator, launch, START_SECONDS) : undefined;
    if (outcome && !outcome.success) return { ...outcome, gateway_pid: null };
    if (!service && old) await stop(old);
    const gateway_pid = await awaitDaemon(profile, old, service ? undefined : await start(profile, launch));
    return { success: true, returncode: 0, stdout: `The gateway runs as ${gateway_pid}.`, stderr: '', gateway_pid };
  };
  return {
    plan: { would_restart: true, profile: profile.name, argv: ['hermes', ...launch.args], through_service: service },
    apply: () => exclusively(operator.bridge.home, 'gateway restart', restart),
  };
}

/** A unit of the usual name may belong to another installation, so it counts only if it names this profile. */
function hasService({ name, folder }: Profile): boolean {
  const unit = name === 'default' ? 'hermes-gateway.service' : `hermes-gateway-${name}.service`;
  return unitTexts(unit).some((text) => text.includes(`"HERMES_HOME=${folder}"`));
}

/** Hermes finishes a model call in flight before it exits, and a hung daemon never exits, so SIGKILL follows. */
async function stop(id: ProcessId): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    signalProcess(id, signal);
    const deadline = Date.now() + STOP_SECONDS * 1000;
    while (isAlive(id) && Date.now() < deadline) await sleep(100);
  }
  if (isAlive(id)) throw new BridgeError('unavailable', 'The gateway cannot be stopped.', 'The owner must stop it.');
}

async function start({ folder }: Profile, launch: Launch): Promise<Child> {
  mkdirSync(join(folder, 'logs'), { recursive: true, mode: 0o700 });
  const log = openSync(join(folder, OUTPUT_LOG), 'a', 0o600);
  const child = startProgram(launch, { stdio: ['ignore', log, log], detached: true });
  closeSync(log);
  child.unref();
  await once(child, 'spawn');
  return child;
}

async function awaitDaemon(profile: Profile, old: ProcessId | null, child?: Child): Promise<number | null> {
  const deadline = Date.now() + START_SECONDS * 1000;
  while (Date.now() < deadline) {
    const { id, pid, state } = findDaemon(profile.folder);
    if (id && id !== old && digString(state, 'gateway_state') === 'running') return pid;
    if (child && (child.exitCode !== null || child.signalCode !== null)) break;
    await sleep(200);
  }
  const action = `Read the profile's ${OUTPUT_LOG} with hermes_read_file.`;
  throw new BridgeError('agent_error', 'The gateway was started, but has not come up.', action);
}
