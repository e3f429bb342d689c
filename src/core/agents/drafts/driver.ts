import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { childDriver } from '../../jobs/child/driver.js';
import type { Ending } from '../../jobs/job.js';
import type { AgentLaunch } from '../../jobs/launch.js';
import { awaitTurn } from '../../jobs/queue.js';
import type { Driver, Supervision } from '../../jobs/supervision.js';
import { recordEnd } from '../../jobs/track-changes.js';
import { overlayFolder, runFolder } from '../../os/sandbox/sandbox.js';
import { recordDraft } from '../../workspace/drafts/record.js';
import { strictReader } from '../draft-verdict.js';
import { runnerOf } from './agents.js';
import { briefingFor } from './briefing.js';
import { freeDraft, keepOnlyConversation } from './files.js';
import type { DraftJob } from './job.js';
import { startServices } from './services.js';
import { prepareLaunch } from './view.js';

type Run = Supervision<DraftJob>;

export const driver: Driver<DraftJob> = {
  async drive(run) {
    const cancelled = await awaitTurn(run, { limit: run.job.spec.maxParallel });
    if (cancelled) return cancelled;
    let ending: Ending;
    try {
      ending = await runAgent(run);
    } catch (error) {
      // An agent that has started may be doing fine, and the next supervisor needs its files.
      if (run.job.started === null) await tidyUp(run);
      throw error;
    }
    // With its exit stored, a supervisor that takes over goes straight on to the record.
    run.save();
    if (run.job.started !== null && run.job.spec.mode === 'draft') await record(run);
    await tidyUp(run);
    return ending;
  },
  tidyUp,
};

/** Starts the agent or adopts it, and returns once nothing runs in the sandbox. */
async function runAgent(run: Run): Promise<Ending> {
  const { runtime, job } = run;
  const runner = await runnerOf(job.spec);
  const launch = job.state === 'queued' ? await prepareLaunch(runtime.home, job, runner) : undefined;
  const services = await startServices(run, runner.route(job.spec.plan));
  const { observe, judge } = strictReader(runner);
  const child = childDriver<DraftJob>({
    // Only a queued job is launched.
    launch: () => launch as AgentLaunch,
    // Agents take a prompt that begins with a slash, or Gemini CLI a dollar sign, for a command of their own, such as /logout.
    preface: (prompt) => (/^\s*[/$]/.test(prompt) ? 'Your task:\n' : ''),
    postscript: briefingFor(job),
    stopSignal: runner.stopSignal,
    stderrKind: 'log',
    observe,
    mustEnd: () => services.overrun() !== undefined,
    judge(_job, exitCode) {
      const [verdict, overrun] = [judge(job, exitCode), services.overrun()];
      return overrun && verdict.state !== 'completed' ? { state: 'failed', actor: 'watchdog', ...overrun } : verdict;
    },
  });
  try {
    return await child.drive(run);
  } finally {
    await services.close();
  }
}

/** Records what the job changed in its copy. A job that failed or was stopped keeps what it wrote too. */
function record(run: Run): Promise<void> {
  const { id, sessionId, spec, report } = run.job;
  // It is stored with the outcome and no sooner, since a live job that has it counts as writing in its workspace.
  report.recording = {};
  return recordEnd(run, () =>
    recordDraft(run.runtime.home, {
      ...{ draft: sessionId, job: id, protection: spec.protection },
      upperOf: ({ target }) => join(overlayFolder({ folder: spec.sandboxFolder }, target), 'upper'),
    }),
  );
}

async function tidyUp({ runtime, job }: Run): Promise<void> {
  const { sessionId, spec, started } = job;
  const copyIsUnused = started === null && spec.freshCopy;
  try {
    if (started === null && spec.follows === null) await freeDraft(runtime.home, sessionId);
    else if (spec.mode === 'read' || copyIsUnused) await keepOnlyConversation(runtime.home, sessionId);
    // The run folder holds the values of shared variables, so it does not stay with the draft.
    else rmSync(runFolder({ folder: spec.sandboxFolder }), { recursive: true, force: true });
  } catch {
    // Leftovers must not keep the outcome from being stored. They go when the draft is closed.
  }
}
