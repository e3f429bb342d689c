// A home with 100,000 finished jobs beside one with 100 (copies of a real one); a status call beside
// server-filesystem's cheapest call; and a server's idle CPU, and its memory over 200,000 calls.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { LAUNCHER, writeHome } from '../test/support/bridge.js';
import { inScratch, median, memoryMb, sideBySide, timeMs } from './support/measure.js';
import { FILESYSTEM_SERVER, startServer } from './support/stdio.js';

const FAKE_CODEX = fileURLToPath(new URL('../test/support/fake-codex.js', import.meta.url));
const ROUNDS = 11;
const CALLS_PER_ROUND = 500;
const IDLE_SECONDS = 30;
/** The least CPU time that `top` and `ps` can show. */
const CLOCK_TICK_MS = 10;

export default function scale() {
  return inScratch((folder) => inScratch((workspace) => measure(folder, workspace)));
}

async function measure(folder, workspace) {
  const small = await homeWith(100, join(folder, 'small'), workspace);
  const large = await homeWith(100_000, join(folder, 'large'), workspace);
  const starts = await compare({ ours: () => firstStatusMs(large), peer: () => firstStatusMs(small) });

  const [few, many] = [await serve(small), await serve(large)];
  const filesystem = await startServer([FILESYSTEM_SERVER, workspace]);
  const status = (server, { job_id }) => perCallMs(() => server.call('codex_task_status', { job_id }));
  const atBothSizes = (tool) =>
    compare({ ours: perCallMs(() => many.call(tool)), peer: perCallMs(() => few.call(tool)) });
  const grown = (name, figures) => ({
    name: `${name} at 100,000 jobs, against 100`,
    ...figures,
    unit: 'ms',
    limit: 1.5,
  });
  const rows = [
    grown('Start-up to a first status', starts),
    grown('`codex_task_status`', await compare({ ours: status(many, large), peer: status(few, small) })),
    grown('`bridge_status`', await atBothSizes('bridge_status')),
    grown('`codex_recent_tasks`', await atBothSizes('codex_recent_tasks')),
    {
      name: '`codex_task_status`, against `list_allowed_directories`',
      ...(await compare({
        ours: status(many, large),
        peer: perCallMs(() => filesystem.call('list_allowed_directories')),
      })),
      unit: 'ms',
      limit: 3,
    },
    {
      name: `CPU of an idle \`serve\` in ${IDLE_SECONDS} s, against one clock tick`,
      ours: await idleCpuMs(large),
      peer: CLOCK_TICK_MS,
      unit: 'ms',
      limit: 1,
    },
    {
      name: 'Peak memory in 100,000 calls, against the 100,000 before',
      ...(await growth(many, large)),
      unit: 'MB',
      limit: 1.1,
    },
  ];
  await Promise.all([few, many, filesystem].map((server) => server.close()));
  return rows;
}

const serve = ({ home }) => startServer([LAUNCHER, 'serve', '--home', home]);

async function homeWith(count, folder, workspace) {
  const home = writeHome(folder, { codex: { binary: FAKE_CODEX, allowed_workspaces: [workspace] } });
  const server = await serve({ home });
  const { structuredContent } = await server.call('codex_submit_task', {
    prompt: 'SAY:done',
    workspace,
    wait_seconds: 30,
  });
  await server.close();

  const db = new Sqlite(join(home, 'state/bridge.sqlite3'));
  const varied = { id: "'codex_' || printf('%032x', n)", request_id: "'request-' || n", created: 'created - n' };
  const columns = db.pragma('table_info(jobs)').map(({ name }) => varied[name] ?? name);
  const copies = `WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${count - 1})`;
  db.exec(`${copies} INSERT INTO jobs SELECT ${columns} FROM copies, jobs`);
  db.exec(`${copies} INSERT INTO job_texts SELECT ${varied.id}, kind, start, chars, text FROM copies, job_texts`);
  db.close();
  return { home, job_id: structuredContent.job_id };
}

async function compare(contenders) {
  const { ours, peer } = await sideBySide(ROUNDS, contenders);
  return { ours: median(ours), peer: median(peer) };
}

function perCallMs(call) {
  return async () => (await timeMs(() => repeat(CALLS_PER_ROUND, call))) / CALLS_PER_ROUND;
}

async function repeat(count, call) {
  for (let done = 0; done < count; done++) await call();
}

async function firstStatusMs({ home, job_id }) {
  const start = performance.now();
  const server = await serve({ home });
  await server.call('codex_task_status', { job_id });
  const ms = performance.now() - start;
  await server.close();
  return ms;
}

/** The window holds two looks by the watchdog. It opens after V8's one-off tidying, which comes 8 s or more after a start. */
async function idleCpuMs(home) {
  const server = await serve(home);
  await delay(25_000);
  const before = cpuMs(server.pid);
  await delay(IDLE_SECONDS * 1000);
  const spent = cpuMs(server.pid) - before;
  await server.close();
  return spent;
}

function cpuMs(pid) {
  const nanoseconds = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}

/** Memory rises and falls with V8's collections, so the highest readings are compared. A leak would raise the later one. */
async function growth(server, { job_id }) {
  async function highestMb() {
    const readings = [];
    while (readings.length < 100) {
      await repeat(1000, () => server.call('codex_task_status', { job_id }));
      readings.push(memoryMb(server.pid));
    }
    return Math.max(...readings);
  }
  const peer = await highestMb();
  return { ours: await highestMb(), peer };
}
