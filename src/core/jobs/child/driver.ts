import type { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { attempt } from '../../base/attempt.js';
import { isAlive, type ProcessId } from '../../os/identity.js';
import { countStarts, isPidUnshared } from '../../os/pid-reuse.js';
import { type Ending, stoppedBy } from '../job.js';
import { endAgent, launchAgent } from '../launch.js';
import { markRunning } from '../lifecycle.js';
import type { Driver, Supervision } from '../supervision.js';
import { readText } from '../texts.js';
import { removeSpools, removeWorkFiles, spoolFile } from '../work-files.js';
import type { ChildAgent, ChildJob, Exit } from './agent.js';
import { OutputReader } from './output-reader.js';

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
        if (job.report.exit || !job.child) removeWorkFiles(run.runtime.home, job.id);
      }
      const { code, stopped } = job.report.exit ?? { code: null, stopped: true };
      const verdict = mayHavePartOfPrompt(job) ? PROMPT_CUT : agent.judge(job, code);
      // An agent that finished its work just before the stop signal arrived still counts as completed.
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

/** The prompt is sent last. If the supervisor dies before then, the child reads an empty prompt and does nothing. */
async function start<Kind extends ChildJob>(
  run: Supervision<Kind>,
  agent: ChildAgent<Kind>,
): Promise<Child | undefined> {
  const { runtime, job } = run;
  const asked = readText(runtime, job.id, 'prompt');
  const prompt = (agent.preface?.(asked) ?? '') + asked + (agent.postscript ?? '');
  removeSpools(runtime.home, job.id);
  job.report.startsBefore = countStarts();
  run.save();
  const { id, stdin, exitCode, release } = await launchAgent(run, agent.launch(job), {
    stdout: spoolFile(runtime.home, job.id, 'stdout'),
    stderr: spoolFile(runtime.home, job.id, 'stderr'),
  });
  void exitCode.then(() => run.listener.wake());
  const running = markRunning(runtime, job, id);
  run.refresh();
  if (!running) {
    await endAgent(job, id, 'SIGKILL');
    return undefined;
  }
  release?.();
  sendPrompt(run, stdin, prompt);
  return { id, exitCode };
}

function sendPrompt(run: Supervision<ChildJob>, stdin: Writable, prompt: string): void {
  const { report } = run.job;
  if (Buffer.byteLength(prompt) > ONE_WRITE_BYTES) {
    report.sendingPrompt = true;
    run.save();
    stdin.once('finish', () => {
      report.sendingPrompt = false;
      // An error thrown from this callback would crash the supervisor. The next save stores the flag anyway.
      attempt(() => run.save());
    });
  }
  stdin.end(prompt);
}

/** If a supervisor dies while it sends the prompt, stdin closes, and the child takes the part that it got for the whole. */
function mayHavePartOfPrompt({ report }: ChildJob): boolean {
  return Boolean(report.adopted && report.sendingPrompt);
}

async function follow<Kind extends ChildJob>(
  run: Supervision<Kind>,
  agent: ChildAgent<Kind>,
  child: Child,
): Promise<Exit> {
  const { adopted, startsBefore } = run.job.report;
  const ownsGroup = !adopted || isAlive(child.id) || isPidUnshared(child.id, startsBefore);
  const endFamily = (): Promise<boolean> => endAgent(run.job, child.id, agent.stopSignal, { ownsGroup });
  // If the child is gone already, an earlier supervisor may have stopped it, so the stored request to stop counts.
  let stopped = (isAlive(child.id) ? run.stopCause() : run.job.stop) !== null;
  // Stop the child before reading its output: that output may be what crashed the last supervisor.
  if (stopped || mayHavePartOfPrompt(run.job)) await endFamily();

  const reader = new OutputReader(run, agent);
  while (isAlive(child.id) && !stopped && !agent.mustEnd?.(run.job)) {
    await run.listener.pause(reader.read(false) ? 0 : READ_EVERY_MS);
    stopped = run.stopCause() !== null && isAlive(child.id);
  }
  // Even after a clean exit, a process that the agent started may still run and write. The job ends when all are gone.
  while (!(await endFamily())) reader.read(false);
  while (reader.read(true)) await setImmediate();
  reader.close();
  return { code: await child.exitCode, stopped };
}
