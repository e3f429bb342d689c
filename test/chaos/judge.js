// Compares what the bridge told its clients with the ledger. drafts/rules.js judges the owner's commands as they end.
import { QUEUED_WORKSPACE } from './agents.js';
import { read } from './client.js';
import { BATCH_RECORDS, isUnderWay, statusOf } from './tasks.js';

export async function judge(world, jobs) {
  const { report, decoys, batchModel } = world;
  const ledger = world.ledger.byTag();
  const asked = new Set(batchModel.calls.flatMap(({ records }) => records.map(({ record }) => record.path)));
  judgeDatabase(world);
  for (const folder of Object.values(world.folders)) folder.checkAtEnd();
  for (const job of jobs) {
    const { tag, kind, tools, ids, lastRefusal } = job;
    const results = await Promise.all([...ids].map((id) => read(world, job.random, tools.result, { [tools.id]: id })));
    const events = ledger.get(tag) ?? [];
    const record = kind === 'batch' ? await recordOfBatch(world, job, asked) : recordOf(job, events);
    for (const fault of judgeJob(job, results, record)) {
      report.violation(`${tag} (${kind})`, fault, { events, results, lastRefusal });
    }
    decoys.search(JSON.stringify(results), tag, 'the client');
    const outcome = job.wasUnknown ? 'unknown' : (statusOf(results.at(-1) ?? {}) ?? 'unacknowledged');
    report.count('kinds', kind);
    report.count('outcomes', outcome);
    if (job.turn !== undefined) report.count('drafts', kind, outcome);
  }
}

function judgeJob({ kind, tag, lastRefusal }, results, { began, ended, approvedFirst }) {
  const completed = results.filter((result) => ['completed', 'succeeded'].includes(statusOf(result)));
  const answers = kind === 'batch' ? [] : completed.map(({ result, answer, output }) => result ?? answer ?? output);
  const faults = {
    'was acknowledged, and is lost': results.some((result) => result.refused),
    'never ended': results.some(isUnderWay),
    'ran twice': began > 1,
    [`is called completed, and never ${began > 0 ? 'finished' : 'began'}`]: completed.length > 0 && !ended,
    'has the wrong answer': answers.some((answer) => answer !== tag),
    'wrote without approval': kind === 'write' && began > 0 && !approvedFirst,
    'was refused to the end': results.length === 0 && lastRefusal?.refused !== 'outcome_unknown',
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

function recordOf({ kind, real }, events) {
  const start = kind === 'realCodex' ? 'RUN' : 'began';
  // A real agent whose command fails, or takes very long, still goes on to its answer. That is then its end.
  const end = kind === 'realCodex' || real ? 'SAY' : 'ended';
  const began = events.filter((event) => event === start).length;
  return { began, ended: events.includes(end), approvedFirst: events[0] === 'approved' };
}

/** A batch only reads, so after a crash it may ask about a group again. What must not repeat is a stored record. */
async function recordOfBatch(world, { tag, random }, asked) {
  const { results } = await read(world, random, 'query_local_results', { path_contains: tag, limit: 100 });
  const stored = new Set(results.map(({ source_path }) => source_path));
  const ended = stored.size === BATCH_RECORDS && [...stored].every((path) => asked.has(path));
  return { began: results.length > stored.size ? 2 : 1, ended };
}

function judgeDatabase({ db, workspace, report }) {
  const miscounted =
    'SELECT * FROM job_counts WHERE total != (SELECT count(*) FROM jobs WHERE agent = job_counts.agent)';
  const overlapping = `SELECT * FROM (
    SELECT id, started, lag(id) OVER turns AS earlier, lag(finished) OVER turns AS earlier_finished FROM jobs
    WHERE workspace = ? AND started NOT NULL AND finished NOT NULL WINDOW turns AS (ORDER BY started)
  ) WHERE started < earlier_finished`;
  const findings = {
    'is damaged': db.pragma('integrity_check').filter((row) => row.integrity_check !== 'ok'),
    'has a row that has lost its job': db.pragma('foreign_key_check'),
    'has wrong job counts': db.prepare(miscounted).all(),
    'shows two jobs at once where there is room for one': db.prepare(overlapping).all(workspace(QUEUED_WORKSPACE)),
  };
  for (const [fault, rows] of Object.entries(findings)) {
    if (rows.length > 0) report.violation('the database', fault, { rows });
  }
}
