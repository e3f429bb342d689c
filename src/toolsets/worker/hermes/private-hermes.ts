// A Hermes daemon that belongs to one job: it is started for the job, has its tools checked, and ends with the job.

import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HermesClient } from '../../../core/agents/hermes/client.js';
import { refuseSelfInstalling } from '../../../core/agents/hermes/self-installing.js';
import { steadyMs } from '../../../core/base/clock.js';
import { BridgeError, toBridgeError } from '../../../core/base/errors.js';
import { digString, parseJson } from '../../../core/base/text/json.js';
import { plainCause } from '../../../core/jobs/cause.js';
import { endAgent, launchAgent } from '../../../core/jobs/launch.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import { removeTempFolder } from '../../../core/jobs/temp-folder.js';
import { isAlive } from '../../../core/os/identity.js';
import { runFolder } from '../../../core/os/sandbox/sandbox.js';
import { jobFolder, type WorkerJob } from '../job.js';
import { listModels } from '../model-server.js';
import { Outages } from '../outages.js';
import { type Ask, converse } from './conversation.js';
import { ToolGate } from './gate.js';
import { type Confinement, findConfinement } from './installation.js';
import { type Placement, type Powers, placeOnHost } from './launch.js';
import { modelRelay } from './model-relay.js';

type Run = Supervision<WorkerJob>;

const START_TIMEOUT_MS = 180_000;
const LOOK_EVERY_MS = 100;
const LOG_TAIL_UNITS = 300;

type Started = { ask: Ask; end(): Promise<void> };

/** Keeps a Hermes running while `use` does. When `stop` fires, whatever waits on Hermes throws. */
export async function withPrivateHermes<T>(
  run: Run,
  powers: Powers,
  stop: AbortSignal,
  use: (ask: Ask, outages: Outages) => Promise<T>,
): Promise<T> {
  stop.throwIfAborted();
  // The job may have been stored before the owner changed how Hermes is installed.
  refuseSelfInstalling(run.job.spec.binary);
  await listModels(run.job.spec.server);
  const outages = new Outages(run);
  const startIn = (confinement?: Confinement): Promise<Started> => start(run, powers, outages, stop, confinement);
  const hermes = await (powers.exactTools ? preferSandbox(run, stop, startIn) : startIn());
  try {
    return await use(hermes.ask, outages);
  } finally {
    await hermes.end();
  }
}

/**
 * Batches need no sandbox to run, so without one the report says why. Hermes has seen no record before it has
 * started, so no record can make it leave the sandbox.
 */
async function preferSandbox(
  run: Run,
  stop: AbortSignal,
  startIn: (confinement?: Confinement) => Promise<Started>,
): Promise<Started> {
  const { runtime, job } = run;
  const found = job.report.noSandbox ?? (await findConfinement(runtime.home, job.spec.binary));
  if (typeof found === 'string') job.report.noSandbox = found;
  else {
    try {
      const started = await startIn(found);
      job.report.sandboxed = true;
      return started;
    } catch (error) {
      if (stop.aborted || job.report.sandboxed) throw error;
      job.report.noSandbox = `Hermes did not start in it. ${toBridgeError(error).message}`;
    }
  }
  return startIn();
}

async function start(
  run: Run,
  powers: Powers,
  outages: Outages,
  stop: AbortSignal,
  confinement?: Confinement,
): Promise<Started> {
  const gate = new ToolGate(powers.exactTools);
  const relay = modelRelay(run.job.spec.server, gate, outages);
  const wiring = { folder: folderOf(run), key: randomBytes(24).toString('hex'), relay, gateToken: gate.token };
  let place: Placement | undefined;
  const end = (): Promise<void> => {
    relay.close();
    place?.close();
    return endPrivateHermes(run);
  };
  try {
    place = confinement
      ? await (await import('./sandboxed.js')).placeInSandbox(run, powers, wiring, confinement)
      : await placeOnHost(run, powers, wiring);
    const { id, stdin, exitCode } = await launchAgent(run, place.launch, { stdout: logOf(run), stderr: logOf(run) });
    stdin.end();
    // Calls to a Hermes that has died must fail at once.
    void exitCode.then(place.close);
    run.job.report.hermes = id;
    run.save();
    const client = new HermesClient({ url: `http://127.0.0.1:${place.port}`, key: wiring.key });
    await awaitReady(run, client, stop);
    const ask: Ask = async (question) => {
      const reply = await converse(client, question, stop);
      if (gate.breach) throw gate.breach;
      return reply;
    };
    await proveTools(gate, ask);
    return { ask, end };
  } catch (error) {
    await end();
    throw error;
  }
}

/** Kills the job's Hermes and all that it started, and deletes its home, even if a lost supervisor started it. */
export async function endPrivateHermes(run: Run): Promise<void> {
  const [root, folder] = [run.job.report.hermes, folderOf(run)];
  const wasSandboxed = existsSync(runFolder({ folder }));
  const job = { id: run.job.id, spec: wasSandboxed ? { sandboxFolder: folder } : {} };
  // Nothing in the home is worth a clean shutdown, and on SIGTERM Hermes would wait for the model.
  while (root && !(await endAgent(job, root, 'SIGKILL'))) await sleep(LOOK_EVERY_MS);
  if (wasSandboxed) await (await import('../../../core/os/sandbox/folder.js')).removeSandboxFolder(folder);
  else rmSync(folder, { recursive: true, force: true });
  removeTempFolder(run.runtime.home, run.job.id);
}

async function awaitReady(run: Run, client: HermesClient, stop: AbortSignal): Promise<void> {
  const giveUpAt = steadyMs() + START_TIMEOUT_MS;
  while (isAlive(run.job.report.hermes ?? null) && steadyMs() < giveUpAt) {
    // Without aiohttp, or if its port is taken, the daemon says "running" and serves nothing. So try just once more.
    const lastChance = daemonState(run) === 'running';
    if (await client.get('/health', { withoutKey: true }).catch(() => undefined)) return;
    if (lastChance) break;
    await sleep(LOOK_EVERY_MS, undefined, { signal: stop });
  }
  const said = plainCause(readFileSync(logOf(run), 'utf8').slice(-LOG_TAIL_UNITS));
  const action = "Check worker.hermes_binary, and that Hermes has aiohttp: `pip install 'hermes-agent[mcp]' aiohttp`.";
  throw new BridgeError('unavailable', `Hermes did not start its API server. It said: "${said}"`, action);
}

/** Makes Hermes show its tools to the gate, in a conversation that holds no item and never reaches the model. */
async function proveTools(gate: ToolGate, ask: Ask): Promise<void> {
  if (gate.proven) return;
  const { error } = await ask({ input: 'Say that you are ready.', timeoutMs: START_TIMEOUT_MS });
  if (gate.proven) return;
  const message = `Hermes made no model call, so its tools could not be checked. ${error ?? ''}`;
  throw new BridgeError('agent_error', message.trim(), 'Check which Hermes worker.hermes_binary names.');
}

function daemonState(run: Run): string | undefined {
  const file = join(folderOf(run), 'home/gateway_state.json');
  return existsSync(file) ? digString(parseJson(readFileSync(file, 'utf8')), 'gateway_state') : undefined;
}

function folderOf({ runtime, job }: Run): string {
  return join(jobFolder(runtime.home, job.id), 'hermes');
}

function logOf(run: Run): string {
  return join(folderOf(run), 'output.log');
}
