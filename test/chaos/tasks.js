// The kinds of job, and how a client speaks of each.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DRAFT_AGENTS, planDraft } from './drafts/plan.js';
import { randomFor } from './random.js';

const HERMES = {
  submit: 'hermes_submit_task',
  result: 'hermes_task_result',
  cancel: 'hermes_cancel_task',
  id: 'run_id',
};
const CODEX = { submit: 'codex_submit_task', result: 'codex_task_result', cancel: 'codex_cancel_task', id: 'job_id' };
const OPENCODE = {
  submit: 'opencode_submit_task',
  result: 'opencode_task_result',
  cancel: 'opencode_cancel_task',
  id: 'job_id',
};
const ASK = { submit: 'ask_hermes', result: 'get_job', id: 'job_id' };

const BATCH = { submit: 'submit_local_job', result: 'get_local_job_status', cancel: 'cancel_local_job', id: 'job_id' };

export const BATCH_RECORDS = 12;

/** The cards of one deck. With the drafts' follow-ups, it makes about 1,000 jobs. */
const SHARES = {
  ...{ hermes: 250, ask: 110, batch: 40, read: 225, write: 125, opencode: 90, realCodex: 20 },
  ...{ fakeCodexDraft: 70, fakeAcpDraft: 22 },
  ...{ codexDraft: 2, opencodeDraft: 2, hermesDraft: 2, claudeDraft: 2, geminiDraft: 2 },
};

/** A task is one job, or a draft whose `turns` are its jobs. Together they have `count` jobs. */
export function planTasks(seed, count, world, only = Object.keys(SHARES)) {
  const unknown = only.find((kind) => !SHARES[kind]);
  if (unknown !== undefined) throw new Error(`${unknown} is no kind of job. Use ${Object.keys(SHARES).join(', ')}.`);
  const kinds = deal(randomFor(seed, 'deck'), only);
  const tasks = [];
  for (let index = 0; index < count; index += jobsOf(tasks.at(-1)).length) {
    const kind = kinds.next().value;
    const jobs = [index, index + 1].filter((number) => number < count).map((number) => newJob(seed, number, kind));
    tasks.push(
      kind in DRAFT_AGENTS ? planDraft(randomFor(seed, 'draft', index), jobs, world) : planJob(jobs[0], world),
    );
  }
  return tasks;
}

export function jobsOf(task) {
  return task.turns ?? [task];
}

/** From a deck, so that every campaign of 1,000 jobs has the rare kinds too. */
function* deal(random, kinds) {
  for (;;) yield* random.shuffled(kinds.flatMap((kind) => Array(SHARES[kind]).fill(kind)));
}

/** A job's tag is its request id, its answer, and its name in the ledger. */
function newJob(seed, index, kind) {
  const random = randomFor(seed, 'task', index);
  return {
    tag: `task-${index}-`,
    kind,
    random,
    seconds: random.between(0, 8) / 10,
    repeats: random.chance(0.3),
    cancels: random.chance(0.08),
    approved: random.chance(0.7),
    /** Every id that a server acknowledged for it. */
    ids: new Set(),
  };
}

function planJob(job, { workspace, ledger, servers }) {
  const { tag, kind, random, seconds } = job;
  const note = (event) => `echo ${event} ${tag} >> ${ledger.file}`;
  const work = `sleep ${seconds}`;
  // Real Codex's sandbox cannot write the ledger. Its record is what it asked of the model.
  const command = kind === 'realCodex' ? work : `${note('began')} && ${work} && ${note('ended')}`;
  const { tools, ...more } = {
    hermes: { tools: HERMES },
    ask: { tools: ASK },
    batch: { tools: BATCH, ...(kind === 'batch' && writeBatch(workspace('batch'), tag)) },
    read: { tools: CODEX, workspace: workspace('read') },
    write: { tools: CODEX, workspace: workspace(`write-${random.between(0, 2)}`), mode: 'workspace-write' },
    opencode: { tools: OPENCODE, workspace: workspace('opencode') },
    realCodex: { tools: CODEX, workspace: workspace('real') },
  }[kind];
  return {
    ...job,
    tools,
    args: { request_id: tag, prompt: `RUN:${command}\nSAY:${tag}`, ...more },
    // The first server would run a batch on the real Hermes.
    submitTo: kind === 'batch' ? servers.slice(1) : servers,
  };
}

function writeBatch(folder, tag) {
  const records = Array.from({ length: BATCH_RECORDS }, (_, index) => JSON.stringify({ path: tag + index }));
  writeFileSync(join(folder, `${tag}.jsonl`), records.join('\n'));
  return { task_type: 'asset_classification', instructions: 'Sort these.', input_paths: [`${tag}.jsonl`] };
}

/** Some tools call it `status`, and others `state`. */
export function statusOf({ status, state }) {
  return status ?? state;
}

export function isUnderWay(result) {
  const waiting = ['pending', 'queued', 'started', 'running', 'pending_local_approval'];
  return result.stopping || waiting.includes(statusOf(result));
}
