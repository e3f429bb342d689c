// Runs the Hermes adapter inside the broker, on a job whose texts never reach the disk.
import { driver as hermes } from '../../agents/hermes/driver.js';
import type { HermesReport } from '../../agents/hermes/job.js';
import { sendRun } from '../../agents/hermes/send.js';
import type { Bridge } from '../../bridge.js';
import { now } from '../../clock.js';
import { admitHere } from '../../jobs/admission.js';
import { pendingApproval } from '../../jobs/approvals.js';
import { type Ending, mintId } from '../../jobs/job.js';
import { finishJob, markRunning, requestStop } from '../../jobs/lifecycle.js';
import { liveJobs } from '../../jobs/records.js';
import { Supervision } from '../../jobs/supervision.js';
import { readText } from '../../jobs/texts.js';
import { BROKER_STOPPED, type GatewayJob } from './job.js';
import type { Turn } from './peer.js';

export type Driven = { ending: Ending; report: Partial<HermesReport>; answer: string };

/** A new run has a prompt. One that Hermes already has comes with its id. */
export type Start = { prompt: string } | { runId: string; from021: boolean | undefined };

/** Prepares this process's connection to the jobs, and closes what an earlier broker left open. */
export function prepareStandIns(bridge: Bridge): void {
  // A temporary table hides the stored one of the same name, from this connection only.
  // The ledger is the record that must survive a power cut, so these rows need no wait for the disk.
  bridge.db.sqlite.exec(`
    PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL;
    CREATE TEMP TABLE job_texts AS SELECT * FROM main.job_texts WHERE false`);
  for (const job of liveJobs(bridge)) if (job.agent === 'gateway') finishJob(bridge, job, job.state, BROKER_STOPPED);
  forgetCommands(bridge, '(SELECT agent FROM jobs WHERE id = job_id) = ?', 'gateway');
}

export async function driveStandIn(
  bridge: Bridge,
  turn: Turn,
  spec: GatewayJob['spec'],
  start: Start,
): Promise<Driven> {
  const run = new ReportingSupervision(bridge, admitStandIn(bridge, turn, spec, start), turn);
  const { job } = run;
  const cancel = (): void => requestStop(bridge, job, 'cancel', { by: 'client', via: 'gateway', caller: job.caller });
  const claim = async (): Promise<void> => {
    if (!(await turn.claim())) cancel();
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
    const notSent = 'prompt' in start ? await sendRun(run, claim) : undefined;
    ending = notSent ?? (await hermes.drive(run));
    return { ending, report: job.report, answer: readText(bridge, job.id, 'answer') };
  } finally {
    turn.canceled.removeEventListener('abort', cancel);
    run.listener.close();
    run.save();
    run.refresh();
    // The ledger settles what is unknown. Left so, the stand-in would ask the owner to do that a second time.
    finishJob(bridge, job, job.state, ending.state === 'unknown' ? { ...ending, state: 'failed' } : ending);
    bridge.db.run('DELETE FROM job_texts WHERE job_id = ?', job.id);
    forgetCommands(bridge, 'job_id = ?', job.id);
  }
}

function admitStandIn(bridge: Bridge, { operation }: Turn, spec: GatewayJob['spec'], start: Start): GatewayJob {
  const spentSeconds = Math.floor(now() - (operation.claimed ?? now()));
  return admitHere<GatewayJob>(bridge, {
    id: mintId('gateway_', 32),
    agent: 'gateway',
    caller: operation.device,
    prompt: 'prompt' in start ? start.prompt : '',
    requestId: null,
    fingerprint: operation.fingerprint,
    spec,
    maxRuntimeSeconds: Math.max(1, bridge.config.hermes.max_runtime_seconds - spentSeconds),
    checkRoom: () => {},
    auditDetails: {},
  });
}

/** A command can quote the prompt, so it is kept only while the owner may have to read it. */
function forgetCommands({ db }: Bridge, condition: string, value: string): void {
  db.run(`UPDATE approvals SET subject = json_set(subject, '$.command', NULL) WHERE ${condition}`, value);
}

/** Passes on to the ledger whatever the adapter learns. */
class ReportingSupervision extends Supervision<GatewayJob> {
  constructor(
    bridge: Bridge,
    job: GatewayJob,
    private readonly turn: Turn,
  ) {
    super(bridge, job);
  }

  override save(): void {
    super.save();
    const { id, nativeId, sessionId, spec } = this.job;
    if (nativeId === null) return;
    const awaiting_approval = pendingApproval(this.runtime, id) ? 1 : 0;
    this.turn.report({ remote_id: nativeId, session_id: sessionId ?? spec.continues, awaiting_approval });
  }
}
