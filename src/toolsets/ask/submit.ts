import { hermesAddress } from '../../core/agents/hermes/connect.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { BridgeError } from '../../core/base/errors.js';
import { sha256 } from '../../core/base/text/sha256.js';
import { MIB } from '../../core/base/text/sizes.js';
import { checkEnded, countInSlot } from '../../core/jobs/admission.js';
import { checkPrompt } from '../../core/jobs/input.js';
import { mintId } from '../../core/jobs/job.js';
import { countMatching } from '../../core/jobs/queries.js';
import { type Intake, type Submission, submitJob } from '../../core/jobs/submit.js';
import { findProgram } from '../../core/os/find.js';
import type { AskJob } from './job.js';
import { checkKept, readAsk } from './read.js';

type Ask = Submission & { prompt: string; resumeJobId: string | null };

const SLOT = 'ask';
const MAX_OUTPUT_BYTES = MIB;
const HOUR_SECONDS = 3600;

const intake: Intake<Ask, AskJob> = {
  agent: 'ask',
  oldFingerprints: (_bridge, { prompt, resumeJobId }) => [sha256(JSON.stringify([prompt, resumeJobId]))],
  async plan(bridge, { prompt, resumeJobId }) {
    const settings = bridge.config.ask;
    checkPrompt(prompt, settings.max_prompt_chars);
    const earlier = resumeJobId === null ? undefined : await resumable(bridge, resumeJobId);
    return {
      id: mintId('job_', 32),
      prompt,
      slot: SLOT,
      sessionId: earlier?.sessionId ?? null,
      spec: specOf(bridge, earlier),
      maxRuntimeSeconds: settings.max_runtime_seconds,
      checkRoom: () => checkRoom(bridge),
      auditDetails: { follow_up: earlier !== undefined },
    };
  },
};

export async function submitAsk(bridge: Bridge, ask: Ask): Promise<AskJob> {
  const { job } = await submitJob(bridge, intake, ask);
  checkKept(job);
  return job;
}

export function queueDepth(bridge: Bridge): number {
  return countInSlot(bridge, SLOT);
}

function specOf(bridge: Bridge, earlier: AskJob | undefined): AskJob['spec'] {
  const { cli_argv: [program, ...args] = [], max_concurrency: concurrency } = bridge.config.ask;
  if (program === undefined) {
    const session = { continues: earlier?.sessionId ?? null, expectsHistory: earlier?.state === 'completed' };
    return { address: hermesAddress(bridge), ...session, model: null, provider: null, modelOptions: null, concurrency };
  }
  const file = findProgram(bridge.home, program);
  if (file) return { argv: [file, ...args], maxOutputBytes: MAX_OUTPUT_BYTES, concurrency };
  const action = 'The owner can correct that setting.';
  throw new BridgeError('unavailable', 'The program in ask.cli_argv was not found.', action);
}

async function resumable(bridge: Bridge, id: string): Promise<AskJob> {
  const job = await readAsk(bridge, id);
  checkEnded(job);
  if (job.sessionId && !bridge.config.ask.cli_argv) return job;
  const action = 'Leave resume_job_id out, and repeat in the prompt what Hermes needs to know.';
  throw new BridgeError('invalid_argument', 'That job has no conversation that can be continued.', action);
}

function checkRoom(bridge: Bridge): void {
  const { max_jobs, asks_per_hour } = bridge.config.ask;
  const hourAgo = now() - HOUR_SECONDS;
  if (countMatching(bridge, { agent: 'ask', askedBy: bridge.client, createdAfter: hourAgo }) >= asks_per_hour) {
    throw new BridgeError('rate_limited', `The limit is ${asks_per_hour} asks an hour.`, 'Try again later.');
  }
  if (queueDepth(bridge) >= max_jobs) {
    throw new BridgeError('busy', `${max_jobs} jobs are queued or running already.`, 'Try again when one has ended.');
  }
}
