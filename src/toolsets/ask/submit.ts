import { hermesAddress } from '../../core/agents/hermes/connect.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { BridgeError } from '../../core/base/errors.js';
import { sha256 } from '../../core/base/text/sha256.js';
import { MIB } from '../../core/base/text/sizes.js';
import { type Admitted, admit, checkSessionIdle, countInSlot, findReplay } from '../../core/jobs/admission.js';
import { checkPrompt, checkRequestId } from '../../core/jobs/input.js';
import { isLive, mintId } from '../../core/jobs/job.js';
import { countMatching } from '../../core/jobs/queries.js';
import { findProgram } from '../../core/os/find.js';
import type { AskJob } from './job.js';
import { checkKept, readAsk } from './read.js';

export type Ask = { caller: string; prompt: string; requestId: string | null; resumeJobId: string | null };

const SLOT = 'ask';
const MAX_OUTPUT_BYTES = MIB;
const HOUR_SECONDS = 3600;

export async function submitAsk(bridge: Bridge, ask: Ask): Promise<Admitted<AskJob>> {
  const { caller, prompt, requestId, resumeJobId } = ask;
  const settings = bridge.config.ask;
  if (requestId !== null) checkRequestId(requestId);
  const fingerprint = sha256(JSON.stringify([prompt, resumeJobId]));
  const replay = findReplay<AskJob>(bridge, 'ask', requestId, [fingerprint]);
  if (replay) {
    checkKept(replay);
    return { job: replay, replayed: true };
  }

  checkPrompt(prompt, settings.max_prompt_chars);
  const earlier = resumeJobId === null ? undefined : await resumable(bridge, resumeJobId);
  const sessionId = earlier?.sessionId ?? null;
  return admit<AskJob>(bridge, {
    id: mintId('job_', 32),
    agent: 'ask',
    caller,
    prompt,
    requestId,
    fingerprint,
    slot: SLOT,
    sessionId,
    spec: specOf(bridge, earlier),
    maxRuntimeSeconds: settings.max_runtime_seconds,
    checkRoom: () => checkRoom(bridge, sessionId),
    auditDetails: { follow_up: earlier !== undefined },
  });
}

export function queueDepth(bridge: Bridge): number {
  return countInSlot(bridge, SLOT, ['queued', 'running']);
}

function specOf(bridge: Bridge, earlier: AskJob | undefined): AskJob['spec'] {
  const { cli_argv: [program, ...args] = [], max_concurrency: concurrency } = bridge.config.ask;
  if (program === undefined) {
    const session = { continues: earlier?.sessionId ?? null, expectsHistory: earlier?.state === 'completed' };
    return { address: hermesAddress(bridge), ...session, model: null, provider: null, modelOptions: null, concurrency };
  }
  const file = findProgram(bridge.home, program);
  if (file) return { argv: [file, ...args], maxOutputBytes: MAX_OUTPUT_BYTES, concurrency };
  throw new BridgeError(
    'unavailable',
    'The program in ask.cli_argv was not found.',
    'The owner can correct that setting.',
  );
}

async function resumable(bridge: Bridge, id: string): Promise<AskJob> {
  const job = await readAsk(bridge, id);
  if (isLive(job))
    throw new BridgeError('busy', 'The job to resume has not ended.', 'Wait for it, then send this again.');
  if (job.sessionId && !bridge.config.ask.cli_argv) return job;
  const action = 'Leave resume_job_id out, and repeat in the prompt what Hermes needs to know.';
  throw new BridgeError('invalid_argument', 'That job has no conversation that can be continued.', action);
}

function checkRoom(bridge: Bridge, sessionId: string | null): void {
  const { max_jobs, asks_per_hour } = bridge.config.ask;
  if (sessionId) checkSessionIdle(bridge, 'ask', sessionId);
  const hourAgo = now() - HOUR_SECONDS;
  if (countMatching(bridge, { agent: 'ask', askedBy: bridge.client, createdAfter: hourAgo }) >= asks_per_hour) {
    throw new BridgeError('rate_limited', `The limit is ${asks_per_hour} asks an hour.`, 'Try again later.');
  }
  if (queueDepth(bridge) >= max_jobs) {
    throw new BridgeError('busy', `${max_jobs} jobs are queued or running already.`, 'Try again when one has ended.');
  }
}
