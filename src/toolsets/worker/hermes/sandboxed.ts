// A batch's Hermes in the bridge's sandbox. It sees its own installation and home, and has three connections: the
// relay, the inspection tools, which run outside, and the entrance to its API.
import { join } from 'node:path';
import { realPath } from '../../../core/base/paths.js';
import type { AgentLaunch } from '../../../core/jobs/launch.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import { basicEnvironment } from '../../../core/os/environment.js';
import { DEFAULT_CAPS } from '../../../core/os/sandbox/caps.js';
import { openEntrance } from '../../../core/os/sandbox/entrance.js';
import { listenForSandbox } from '../../../core/os/sandbox/folder.js';
import { programServer } from '../../../core/os/sandbox/program-server.js';
import type { Sandbox } from '../../../core/os/sandbox/sandbox.js';
import type { WorkerJob } from '../job.js';
import type { Confinement } from './installation.js';
import { hermesCommand, inspectorOf, type Placement, type Powers, type Wiring } from './launch.js';

type Run = Supervision<WorkerJob>;

const PORTS = { relay: 13_140, tools: 13_141 };
const API_PORT = 13_142;

/** Hermes may start a new inspector before the old one has gone. */
const MAX_INSPECTORS = 4;

/** What Hermes starts in place of the inspector. It joins its two streams to the real one's. */
const TO_INSPECTOR = `const socket = require('node:net').connect(${PORTS.tools}, '127.0.0.1');
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('close', () => process.exit());`;

export async function placeInSandbox(
  run: Run,
  powers: Powers,
  wiring: Wiring,
  { support, folders }: Confinement,
): Promise<Placement> {
  const { folder, relay } = wiring;
  // The home has the same path inside as outside.
  const home = join(folder, 'home');
  const inside: Sandbox = {
    ...{ folder, home, cwd: home, support, caps: DEFAULT_CAPS },
    ...{ ports: PORTS, entrance: API_PORT, tied: true },
    mounts: folders.map((path) => ({ kind: 'share', source: path, target: path })),
    hidden: [],
    variables: {},
  };
  const { command: file, args, env } = inspectorOf(run);
  const tools = programServer({ file, args, env: { ...basicEnvironment(), ...env } }, MAX_INSPECTORS);
  await listenForSandbox(inside, 'relay', relay.server);
  await listenForSandbox(inside, 'tools', tools);
  const entrance = await openEntrance(inside);
  const addresses = {
    apiPort: API_PORT,
    relayOrigin: `http://127.0.0.1:${PORTS.relay}`,
    inspector: { command: process.execPath, args: ['-e', TO_INSPECTOR] },
  };
  const launch: AgentLaunch = {
    workFolder: home,
    access: { sandbox: 'bridge', inside },
    command: () => ({ ...hermesCommand(run, powers, wiring, addresses), file: realPath(run.job.spec.binary) }),
  };
  return {
    launch,
    port: entrance.port,
    close() {
      entrance.close();
      if (tools.listening) tools.close();
    },
  };
}
