// Compares what the bridge told its clients with what the agents and the owner wrote down themselves.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { callAny } from './client.js';
import { BATCH_RECORDS, isUnderWay } from './tasks.js';
import { QUEUED_WORKSPACE } from './world.js';

const SETTLE_MS = 60_000;

export async function judge(world, tasks) {
  const leftovers = await awaitCalm(world);
  const lines = world.ledger.lines();
  const violations = [...leftovers, ...judgeDatabase(world)];
  const outcomes = {};
  const kinds = {};
  for (const task of tasks) {
    const results = await Promise.all(
      [...task.ids].map((id) => callAny(world, task.random, task.tools.result, { [task.tools.id]: id })),
    );
    const record = await recordOf(world, lines, task);
    violations.push(...judgeTask(task, results, record).map((fault) => `${task.tag} (${task.kind}): ${fault}`));
    const outcome = results.at(-1)?.status ?? 'unacknowledged';
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    kinds[task.kind] = (kinds[task.kind] ?? 0) + 1;
  }
  return { kinds, outcomes, violations };
}

function judgeTask({ kind, tag, lastRefusal }, results, { began, ended, approvedFirst }) {
  const completed = results.filter(({ status }) => status === 'completed' || status === 'succeeded');
  const answers =
    kind === 'batch' ? [] : completed.map(({ result, answer, output }) => result ?? answer ?? output ?? null);
  const faults = {
    'was acknowledged, and is lost': results.some((result) => result.refused),
    'never ended': results.some(isUnderWay),
    'ran twice': began > 1,
    [`is called completed, and never ${began > 0 ? 'finished' : 'began'}`]: completed.length > 0 && !ended,
    [`has the wrong answer: ${JSON.stringify(answers)}`]: answers.some((answer) => answer !== tag),
    'wrote without approval': kind === 'write' && began > 0 && !approvedFirst,
    [`was refused to the end (${lastRefusal?.error?.message})`]:
      results.length === 0 && lastRefusal.refused !== 'outcome_unknown',
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

function recordOf(world, lines, task) {
  if (task.kind === 'batch') return recordOfBatch(world, task);
  return task.kind === 'realCodex' ? recordOfModel(world.model, task.tag) : recordOfLedger(lines, task.tag);
}

/** A batch only reads, so after a crash it may ask about a group again. What must not repeat is a stored record. */
async function recordOfBatch(world, { tag, random }) {
  const { results } = await callAny(world, random, 'query_local_results', { path_contains: tag, limit: 100 });
  const stored = new Set(results.map(({ source_path }) => source_path));
  const asked = new Set(world.batchModel.calls.flatMap(({ records }) => records.map(({ record }) => record.path)));
  const ended = stored.size === BATCH_RECORDS && [...stored].every((path) => asked.has(path));
  return { began: results.length > stored.size ? 2 : 1, ended };
}

function recordOfLedger(lines, tag) {
  const own = lines.filter((line) => line.endsWith(` ${tag}`)).map((line) => line.split(' ')[0]);
  const began = own.filter((event) => event === 'began').length;
  return { began, ended: own.includes('ended'), approvedFirst: own[0] === 'approved' };
}

function recordOfModel(model, tag) {
  const steps = model.requestsWith(`SAY:${tag}`).map(({ step }) => step);
  return { began: steps.filter((step) => step === 'RUN').length, ended: steps.includes('SAY') };
}

function judgeDatabase({ db, workspace }) {
  const integrity = db.pragma('integrity_check', { simple: true });
  const miscounted =
    'SELECT 1 FROM job_counts WHERE total != (SELECT count(*) FROM jobs WHERE agent = job_counts.agent)';
  const overlapping = `SELECT 1 FROM jobs AS a JOIN jobs AS b USING (workspace)
    WHERE workspace = ? AND a.id < b.id AND a.started < b.finished AND b.started < a.finished`;
  return [
    ...(integrity === 'ok' ? [] : [`the database is damaged: ${integrity}`]),
    ...(db.pragma('foreign_key_check').length > 0 ? ['a row has lost its job'] : []),
    ...(db.prepare(miscounted).get() ? ['the job counts are wrong'] : []),
    ...(db.prepare(overlapping).get(workspace(QUEUED_WORKSPACE)) ? ['two jobs ran where there is room for one'] : []),
  ];
}

/** Nobody polls from here on: the bridge must come to rest by itself. Returns what is left if it does not. */
async function awaitCalm(world) {
  await Promise.all(world.servers.map((server) => server.current()));
  const giveUpAt = Date.now() + SETTLE_MS;
  while (findLeftovers(world).length > 0 && Date.now() < giveUpAt) await delay(250);
  return findLeftovers(world);
}

function findLeftovers({ db, home }) {
  const column = (sql) => db.prepare(sql).pluck().all();
  return [
    ...column(
      "SELECT id || ' holds its slot: ' || state FROM jobs WHERE state IN ('awaiting_approval', 'queued', 'running')",
    ),
    ...column("SELECT job_id || ' still asks for approval' FROM approvals WHERE state = 'pending'"),
    ...readdirSync(join(home, 'state'), { recursive: true })
      .filter((path) => path.startsWith('spool/'))
      .map((path) => `${path} is left over`),
    ...readdirSync('/proc')
      .filter(worksForAJob)
      .map((pid) => `process ${pid} is left over: ${readProc(pid, 'cmdline').replaceAll('\0', ' ')}`),
  ];
}

function worksForAJob(pid) {
  return /(^|\0)BRIDGE_(JOB|SUPERVISOR_SETTINGS)=/.test(readProc(pid, 'environ'));
}

function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}
