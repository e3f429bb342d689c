// Runs the Hermes adapter inside the broker. A run's texts stay in memory, and its progress goes to the ledger.
import { driveRun } from '../../../core/agents/hermes/follow.js';
import type { RunHost } from '../../../core/agents/hermes/host.js';
import type { HermesReport } from '../../../core/agents/hermes/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now } from '../../../core/base/clock.js';
import { admitHere } from '../../../core/jobs/admission.js';
import { forgetCommands, pendingApproval } from '../../../core/jobs/approvals.js';
import { type Ending, mintId } from '../../../core/jobs/job.js';
import { finishJob, markRunning, requestStop } from '../../../core/jobs/lifecycle.js';
import { liveJobs } from '../../../core/jobs/queries.js';
import { Supervision } from '../../../core/jobs/supervision.js';
import { BROKER_STOPPED, type GatewayJob } from './job.js';
import type { Turn } from './peer.js';

export type Driven = { ending: Ending; report: Partial<HermesReport>; answer: string };

/** A new run starts from a prompt. A run that Hermes already has is resumed by its id. */
type Start = { prompt: string } | { runId: string; from021: boolean | undefined };

/** Sets up this process's connection to the home's database, and ends the jobs that an earlier broker left open. */
export function prepareToHost(bridge: Bridge): void {
  // Overwrite deleted commands, which can quote a prompt. Skip most syncs: only the ledger must survive a power cut.
  bridge.db.sqlite.exec('PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL');
  for (const job of liveJobs(bridge)) if (job.agent === 'gateway') finishJob(bridge, job, job.state, BROKER_STOPPED);
  forgetCommands(bridge, 'agent', 'gateway');
}

export async function hostRun(bridge: Bridge, turn: Turn, spec: GatewayJob['spec'], start: Start): Promise<Driven> {
  const job = admitWithoutPrompt(bridge, turn, spec);
  const run = new Supervision(bridge, job);
  const texts = { prompt: 'prompt' in start ? start.prompt : '', request: '', answer: '' };
  const cancel = (): void => requestStop(bridge, job, 'cancel', { by: 'client', via: 'gateway', caller: job.caller });
  const host: RunHost = {
    run,
    read: (kind) => texts[kind],
    write: (kind, text) => Object.assign(texts, { [kind]: text.toWellFormed() }),
    save() {
      run.save();
      if (job.nativeId === null) return;
      const awaiting_approval = pendingApproval(bridge, job.id) ? 1 : 0;
      turn.report({ remote_id: job.nativeId, session_id: job.sessionId ?? spec.continues, awaiting_approval });
    },
    async beforeSend() {
      if (!(await turn.claim())) cancel();
    },
  };
  let ending = BROKER_STOPPED;
  try {
    if ('runId' in start) {
      markRunning(bridge, job);
      job.nativeId = start.runId;
      job.report = { from021: start.from021, streamOpened: true };
    }
    if (turn.canceled.aborted) cancel();
    turn.canceled.addEventListener('abort', cancel);
    run.refresh();
    ending = await driveRun(host);
    return { ending, report: job.report, answer: texts.answer };
  } finally {
    turn.canceled.removeEventListener('abort', cancel);
    run.listener.close();
    host.save();
    run.refresh();
    // The ledger tracks unknown outcomes. If the job were unknown too, the owner would have to resolve it twice.
    finishJob(bridge, job, job.state, ending.state === 'unknown' ? { ...ending, state: 'failed' } : ending);
    // A command can quote the prompt, so it is kept only while the owner may have to read it.
    forgetCommands(bridge, 'id', job.id);
  }
}

function admitWithoutPrompt(bridge: Bridge, { operation }: Turn, spec: GatewayJob['spec']): GatewayJob {
  const spentSeconds = Math.floor(now() - (operation.claimed ?? now()));
  return admitHere<GatewayJob>(bridge, {
    id: mintId('gateway_', 32),
    agent: 'gateway',
    caller: operation.device,
    prompt: '',
    requestId: null,
    fingerprint: operation.fingerprint,
    spec,
    maxRuntimeSeconds: Math.max(1, bridge.config.hermes.max_runtime_seconds - spentSeconds),
  });
}
