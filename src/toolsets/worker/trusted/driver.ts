import { rmSync } from 'node:fs';
import { clip } from '../../../core/base/text/code-points.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { type Ending, failedWith, stoppedBy } from '../../../core/jobs/job.js';
import { markRunning } from '../../../core/jobs/lifecycle.js';
import type { Driver, Supervision } from '../../../core/jobs/supervision.js';
import { appendText, readText, replaceText } from '../../../core/jobs/texts.js';
import type { Ask } from '../hermes/conversation.js';
import { endPrivateHermes, withPrivateHermes } from '../hermes/private-hermes.js';
import { jobFolder, type TrustedJob } from '../job.js';
import { COMPLETED, runStoppable } from '../stoppable.js';

type Run = Supervision<TrustedJob>;

const MAX_ANSWER_CHARS = 60_000;
const MAX_FIELD_CHARS = 4000;

export const driver: Driver<TrustedJob> = {
  async drive(run) {
    const { runtime, job } = run;
    await endPrivateHermes(run);
    const ending = job.state === 'queued' ? await start(run) : takeOver(job);
    rmSync(jobFolder(runtime.home, job.id), { recursive: true, force: true });
    return ending;
  },
};

async function start(run: Run): Promise<Ending> {
  const { toolsets, allowNetwork } = run.job.spec;
  const powers = { toolsets, exactTools: null, network: allowNetwork, writes: [String(run.job.workspace)] };
  const ending = await runStoppable(run, (stop) => withPrivateHermes(run, powers, stop, (ask) => work(run, ask)));
  run.refresh();
  return ending.state === 'failed' && run.job.started === null ? { ...ending, neverRan: true } : ending;
}

/** The outcome of a task whose supervisor was lost. It is never sent again, since its commands may have had effects. */
function takeOver(job: TrustedJob): Ending {
  if (job.report.answerTruncated !== undefined) return COMPLETED;
  if (job.stop) return stoppedBy(job.stop, job);
  return failedWith('supervisor_lost', 'Its supervisor died, which cut the task short. Review its changes.');
}

async function work(run: Run, ask: Ask): Promise<Ending> {
  const { runtime, job } = run;
  if (!markRunning(runtime, job, job.report.hermes)) return stoppedBy('cancel', job);
  run.refresh();
  const { output, error } = await ask({
    input: readText(runtime, job.id, 'prompt'),
    onEvent: (event) => logStep(run, event),
  });
  if (error !== undefined) return failedWith('agent_error', error);
  const answer = clip(output, MAX_ANSWER_CHARS);
  runtime.db.transaction(() => {
    replaceText(runtime, job.id, 'answer', answer);
    job.report.answerTruncated = answer !== output;
    run.save();
  });
  return COMPLETED;
}

function logStep({ runtime, job }: Run, event: JsonObject): void {
  if (!/^(tool|run)\./.test(String(event.event))) return;
  const line = JSON.stringify(event, (_key, value) =>
    typeof value === 'string' ? clip(value, MAX_FIELD_CHARS) : value,
  );
  runtime.db.transaction(() => appendText(runtime, job.id, 'log', `${line}\n`));
}
