import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { BridgeError, systemCode } from '../../base/errors.js';
import { identify, isAlive, type ProcessId } from '../../os/identity.js';
import { startProgram } from '../../os/start.js';
import { FAMILY_VARIABLE, terminate } from '../../os/terminate.js';
import { type Ending, stoppedBy } from '../job.js';
import { markRunning } from '../lifecycle.js';
import type { Driver, Supervision } from '../supervision.js';
import { makeTempFolder, removeTempFolder } from '../temp-folder.js';
import { readText } from '../texts.js';
import type { ChildAgent, ChildJob, Exit } from './agent.js';
import { OutputReader, removeSpools, spoolFile } from './output-reader.js';

type Child = { id: ProcessId; exitCode: Promise<number | null> };

const READ_EVERY_MS = 100;
/** Linux takes about 200 kB for a child's stdin at once, so a prompt of this size arrives whole or not at all. */
const ONE_WRITE_BYTES = 128_000;

const PROMPT_CUT: Ending = {
  state: 'failed',
  actor: 'worker',
  reason: 'prompt_delivery_failed',
  cause: 'Its supervisor was lost while sending the prompt. The agent may have acted on a part, and was stopped.',
};

/** Runs an agent that is a child process, or takes over one that is running already. */
export function childDriver<Kind extends ChildJob>(agent: ChildAgent<Kind>): Driver<Kind> {
  return {
    async drive(run): Promise<Ending> {
      const { job } = run;
      try {
        if (!job.report.exit) {
          const child = job.child ? adopt(run, job.child) : await start(run, agent);
          if (child) job.report.exit = await follow(run, agent, child);
        }
      } finally {
        if (job.report.exit || !job.child) {
          removeSpools(run.runtime.home, job.id);
          removeTempFolder(run.runtime.home, job.id);
        }
      }
      const { code, stopped } = job.report.exit ?? { code: null, stopped: true };
      const verdict = mayHavePartOfPrompt(job) ? PROMPT_CUT : agent.judge(job, code);
      // Work that was finished before the signal landed is still finished.
      const cutShort = stopped && verdict.state !== 'completed';
      return { ...(cutShort ? stoppedBy(job.stop ?? 'cancel', job) : verdict), exitCode: code };
    },
  };
}

/** Only a parent learns an exit code, so the outcome of an adopted child is judged by its events. */
function adopt(run: Supervision<ChildJob>, id: ProcessId): Child {
  run.job.report.adopted = true;
  run.save();
  return { id, exitCode: Promise.resolve(null) };
}

/** The prompt goes out last. A child whose supervisor dies before that reads an empty prompt, and does nothing. */
async function start<Kind extends ChildJob>(
  run: Supervision<Kind>,
  agent: ChildAgent<Kind>,
): Promise<Child | undefined> {
  const { runtime, job } = run;
  const launch = agent.launch(job, makeTempFolder(runtime.home, job.id));
  const prompt = readText(runtime, job.id, 'prompt');
  removeSpools(runtime.home, job.id);
  const outputs = (['stdout', 'stderr'] as const).map((name) =>
    openSync(spoolFile(runtime.home, job.id, name), 'a', 0o600),
  );
  const env = { ...launch.env, [FAMILY_VARIABLE]: job.id };
  const child = startProgram({ ...launch, env }, { stdio: ['pipe', ...outputs], detached: true });
  for (const output of outputs) closeSync(output);

  const id = identify(child.pid);
  if (!id) {
    const [error] = await once(child, 'error');
    const message = `${launch.file} could not be started in ${launch.cwd} (${systemCode(error)}).`;
    throw new BridgeError('unavailable', message, 'Run `bridge doctor`.');
  }
  const exitCode = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => {
      resolve(signal ? -constants.signals[signal] : Number(code));
      run.listener.wake();
    });
  });
  const running = markRunning(runtime, job, id);
  run.refresh();
  if (!running) {
    await terminate({ root: id, mark: job.id }, 'SIGKILL');
    return undefined;
  }
  if (child.stdin) sendPrompt(run, child.stdin, prompt);
  return { id, exitCode };
}

function sendPrompt(run: Supervision<ChildJob>, stdin: Writable, prompt: string): void {
  const { report } = run.job;
  if (Buffer.byteLength(prompt) > ONE_WRITE_BYTES) {
    report.sendingPrompt = true;
    run.save();
    stdin.once('finish', () => {
      report.sendingPrompt = false;
      try {
        run.save();
      } catch {
        // To die here would cost the job. The next save stores it too.
      }
    });
  }
  // A child that exits without reading explains itself through its exit code.
  stdin.on('error', () => {}).end(prompt);
}

/** A child cannot tell the loss of its supervisor from the end of its prompt. */
function mayHavePartOfPrompt({ report }: ChildJob): boolean {
  return Boolean(report.adopted && report.sendingPrompt);
}

async function follow<Kind extends ChildJob>(
  run: Supervision<Kind>,
  agent: ChildAgent<Kind>,
  child: Child,
): Promise<Exit> {
  const endFamily = (): Promise<boolean> => terminate({ root: child.id, mark: run.job.id }, agent.stopSignal);
  // A stop that was asked for under a lost supervisor may be what ended the child.
  let stopped = (isAlive(child.id) ? run.stopCause() : run.job.stop) !== null;
  // Before the output is touched, which may be what the last supervisor died of.
  if (stopped || mayHavePartOfPrompt(run.job)) await endFamily();

  const reader = new OutputReader(run, agent);
  while (isAlive(child.id) && !stopped && !agent.mustEnd?.(run.job)) {
    await run.listener.pause(reader.read(false) ? 0 : READ_EVERY_MS);
    stopped = run.stopCause() !== null && isAlive(child.id);
  }
  // Also after a clean exit: the job is not over while something it started can still write.
  while (!(await endFamily())) reader.read(false);
  while (reader.read(true)) await setImmediate();
  reader.close();
  return { code: await child.exitCode, stopped };
}
