// The one place where an agent's process is started and ended.
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import { BridgeError, systemCode } from '../base/errors.js';
import { type Environment, proxyVariables } from '../os/environment.js';
import { identify, type ProcessId } from '../os/identity.js';
import type { Sandbox } from '../os/sandbox/sandbox.js';
import { guardLaunch, type Launch, startProgram } from '../os/start.js';
import { FAMILY_VARIABLE, type Family, terminate } from '../os/terminate.js';
import { tieToThisProcess } from '../os/tie.js';
import { noteWriting } from './past-writes.js';
import type { Supervision } from './supervision.js';
import { makeTempFolder } from './temp-folder.js';

type Given = {
  /** The owner's environment variables that the agent gets. */
  variables: Environment;
  /** The real paths of the folders that it is given to change. From then on, the bridge runs no program from them. */
  writes: string[];
};

/** The agent has a sandbox for its commands, and its `command` must turn this description into that one's settings. */
export type AgentSandbox = Given & { sandbox: 'agent'; hidden: string[]; network: boolean };

/** The agent has the owner's rights, so nothing can be hidden from it, and a command can ignore its `proxy`. */
type NoSandbox = Given & { sandbox: 'none'; proxy?: string };

/** The whole agent runs in the bridge's sandbox, which `inside` describes. Its job must have a `SandboxedSpec`. */
type BridgeSandbox = {
  sandbox: 'bridge';
  inside: Sandbox;
  /** Work that is done while the sandbox is built. The agent starts only after that, at its process's `release`. */
  meanwhile?: () => Promise<void>;
};

/** With this, any supervisor can find all of the job's processes. */
export type SandboxedSpec = { sandboxFolder: string };

/** What an agent may read, write and reach, and which sandbox holds it to that. */
export type Access = AgentSandbox | NoSandbox | BridgeSandbox;

/** `tempFolder` is empty, and private to the job. */
export type Folders = { workFolder: string; tempFolder: string };

/** `env` holds the agent's own settings, and adds to the variables of its access. */
export type Command = { file: string; args: string[]; env?: Environment };

export type AgentLaunch = {
  /** Where the process starts. It need not be the job's `workspace`, the owner's folder that the job is about. */
  workFolder: string;
  access: Access;
  command(folders: Folders): Command;
  /** For an agent that is of no use without this supervisor. Any other goes on, and the next supervisor adopts it. */
  diesWithSupervisor?: true;
};

/** `exitCode` is negative after a signal. With `release`, only the sandbox runs until that is called. */
export type AgentProcess = { id: ProcessId; stdin: Writable; exitCode: Promise<number>; release?(): void };

/** Starts the agent, with its output appended to the two files. Throws if it cannot be started. */
export async function launchAgent(
  run: Pick<Supervision, 'runtime' | 'job'>,
  { workFolder, access, command, diesWithSupervisor }: AgentLaunch,
  outputFiles: { stdout: string; stderr: string },
): Promise<AgentProcess> {
  const started =
    access.sandbox === 'bridge'
      ? await inSandbox(access, workFolder, command({ workFolder, tempFolder: '/tmp' }))
      : onHost(run, access, { workFolder, command });
  const plain = { ...started, env: { ...started.env, [FAMILY_VARIABLE]: run.job.id } };
  const launch = diesWithSupervisor ? tieToThisProcess(plain, 'KILL') : plain;
  const outputs = [outputFiles.stdout, outputFiles.stderr].map((path) => openSync(path, 'a', 0o600));
  const child = startProgram(launch, { stdio: ['pipe', ...outputs], detached: true });
  for (const output of outputs) closeSync(output);

  const id = identify(child.pid);
  if (!id || !child.stdin) {
    const [error] = await once(child, 'error');
    const message = `${started.file} could not be started in ${workFolder} (${systemCode(error)}).`;
    throw new BridgeError('unavailable', message, 'Run `bridge doctor`.');
  }
  const exitCode = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ? -constants.signals[signal] : Number(code)));
  });
  // An agent that exits without reading its input explains itself through its exit code.
  const agent = { id, stdin: child.stdin.on('error', () => {}), exitCode };
  if (access.sandbox !== 'bridge' || !access.meanwhile) return agent;
  try {
    await access.meanwhile();
  } catch (error) {
    await endAgent(run.job, id, 'SIGKILL');
    throw error;
  }
  return { ...agent, release: () => agent.stdin.write('\n') };
}

/**
 * Ends the job's agent and all that it started, and says whether they are gone. If the agent's `id` was never stored,
 * its processes are found by the variable that `launchAgent` gave them.
 */
export async function endAgent(
  job: { id: string; spec?: object },
  id: ProcessId | null,
  signal: NodeJS.Signals,
  { ownsGroup }: Pick<Family, 'ownsGroup'> = {},
): Promise<boolean> {
  const folder = (job.spec as Partial<SandboxedSpec> | undefined)?.sandboxFolder;
  if (folder) {
    const { endSandbox } = await import('../os/sandbox/processes.js');
    if (!(await endSandbox({ folder }, signal))) return false;
  }
  return terminate({ root: id, mark: job.id, ownsGroup }, signal);
}

function onHost(
  { runtime, job }: Pick<Supervision, 'runtime' | 'job'>,
  access: AgentSandbox | NoSandbox,
  { workFolder, command }: Pick<AgentLaunch, 'workFolder' | 'command'>,
): Launch {
  if (access.writes.length > 0) noteWriting(runtime, access.writes);
  const tempFolder = makeTempFolder(runtime.home, job.id);
  const { file, args, env: settings } = command({ workFolder, tempFolder });
  const env = {
    ...access.variables,
    ...settings,
    // An agent with a sandbox runs partly outside it. That part must not use a TMPDIR which its commands can write.
    ...(access.sandbox === 'none' && {
      TMPDIR: tempFolder,
      ...(access.proxy && proxyVariables(access.proxy, '127.0.0.1,localhost')),
    }),
    // Some agents trust this variable over their real working directory.
    PWD: workFolder,
  };
  return { file, args, env, cwd: workFolder };
}

/** The programs that build the sandbox have the owner's rights, and are guarded. The one inside may be any. */
async function inSandbox({ inside, meanwhile }: BridgeSandbox, cwd: string, command: Command): Promise<Launch> {
  const { bwrap, systemdRun } = inside.support;
  for (const file of [bwrap, systemdRun]) if (file) guardLaunch({ file, args: [], env: {} });
  const { sandboxLaunch } = await import('../os/sandbox/launch.js');
  return sandboxLaunch({ ...inside, cwd, held: meanwhile !== undefined }, command);
}
