// Nobody polls any more: the bridge must come to rest by itself, and leave nothing behind.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { persist } from './patience.js';
import { hasOtherMounts, listPids, readProc } from './processes.js';

const SETTLE_MS = 180_000;

export async function awaitCalm(world, settleMs = SETTLE_MS) {
  // A server clears up after killed commands when it starts, and then only once an hour.
  await world.servers[0].stop();
  const startServers = () => Promise.allSettled(world.servers.map((server) => server.current()));
  const look = () => startServers().then(() => findLeftovers(world));
  const leftovers = await persist(look, ({ length }) => length === 0, settleMs);
  for (const [subject, fault, evidence] of leftovers) world.report.violation(subject, fault, evidence);
}

function findLeftovers({ db, home, folder, disk }) {
  const rows = (sql) => db.prepare(sql).all();
  const inState = (name) => {
    const path = join(home, 'state', name);
    return existsSync(path) ? readdirSync(path).map((entry) => join(name, entry)) : [];
  };
  const mounts = readProc('self', 'mountinfo')
    .split('\n')
    .map((line) => line.split(' ')[4]);
  const live = "state IN ('awaiting_approval', 'queued', 'running')";
  const draftOf = (path) => db.prepare('SELECT * FROM drafts WHERE id = ?').get(path.split('/')[1]);
  return [
    ...rows(`SELECT * FROM jobs WHERE ${live}`).map((row) => [row.id, 'holds its slot', { row }]),
    ...rows("SELECT job_id FROM approvals WHERE state = 'pending'").map((row) => [
      row.job_id,
      'still asks for approval',
    ]),
    ...[...inState('spool'), ...inState('tmp'), ...inState('.').filter((name) => name.startsWith('probe'))].map(
      (path) => [path, 'is a left-over temporary file'],
    ),
    // The owner has applied or discarded every draft.
    ...['drafts', 'sandboxes'].flatMap(inState).map((path) => [path, 'is a left-over copy', { row: draftOf(path) }]),
    ...mounts
      .filter((path) => path?.startsWith(folder) && path !== disk.folder)
      .map((path) => [path, 'is a left-over mount']),
    ...listPids()
      .filter(worksForAJob)
      .map((pid) => [String(pid), 'is a left-over process', { command: readProc(pid, 'cmdline').split('\0') }]),
  ];
}

/** A sandboxed process has none of the bridge's variables. It keeps its sandbox's mounts alive. */
function worksForAJob(pid) {
  return /(^|\0)BRIDGE_(JOB|SUPERVISOR_SETTINGS)=/.test(readProc(pid, 'environ')) || hasOtherMounts(pid);
}
