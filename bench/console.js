// Times the owner's commands, each as a whole process, in a home of 100,000 jobs beside one of 20. Medians of 5 rounds.
// The jobs are rows written straight into the database: Codex jobs of the last 100,000 minutes, each with a prompt.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { LAUNCHER, writeHome } from '../test/support/bridge.js';
import { inScratch, median, sideBySide, timeMs } from './support/measure.js';

const ROUNDS = 5;
const COMMANDS = [
  ['jobs', 'list'],
  ['jobs', 'list', '--state', 'failed'],
  ['jobs', 'show', '00000007'],
];
/** Each but the first matches nothing, and so looks at the most jobs. */
const SEARCHES = ['', '?q=absent', '?agent=opencode', '?state=failed&workspace=/work/1', '?q=a&agent=opencode'];

export default function ownerCommands() {
  return inScratch(async (folder) => {
    const [large, small] = [100_000, 20].map((jobs) => seedHome(join(folder, String(jobs)), jobs));
    const rows = [];
    for (const args of COMMANDS) {
      const { ours, peer } = await sideBySide(ROUNDS, {
        ours: () => timeMs(() => bridge(large, args)),
        peer: () => timeMs(() => bridge(small, args)),
      });
      const name = `\`${args.join(' ')}\` at 100,000 jobs, beside 20`;
      rows.push({ name, ours: median(ours), peer: median(peer), unit: 'ms', limit: 2 });
    }
    rows.push(...(await pageRows(large)));
    const pruneMs = await timeMs(() => bridge(large, ['jobs', 'prune', '--older-than', '0', '--yes']));
    return [...rows, { name: 'Pruning 100,000 jobs, once', ours: pruneMs / 1000, unit: 's' }];
  });
}

async function pageRows(home) {
  const { password } = JSON.parse(bridge(home, ['auth', 'reset-password', '--json']));
  const ui = spawn(process.execPath, [LAUNCHER, 'ui', '--port', '0', '--home', home], {
    env: { PATH: process.env.PATH },
  });
  try {
    const [url] = /http:\S+\d/.exec(String(await once(ui.stdout, 'data')));
    const form = {
      method: 'POST',
      headers: { origin: url },
      body: new URLSearchParams({ password }),
      redirect: 'manual',
    };
    const [cookie] = (await fetch(`${url}/sign-in`, form)).headers.get('set-cookie').split(';');
    const rows = [];
    for (const query of SEARCHES) {
      const load = async () => {
        const reply = await fetch(`${url}/jobs${query}`, { headers: { cookie } });
        if (!(await reply.text()).includes('id="jobs"')) throw new Error(`/jobs${query} gave ${reply.status}.`);
      };
      const { ours } = await sideBySide(ROUNDS, { ours: () => timeMs(load) });
      rows.push({ name: `The page \`/jobs${query}\` at 100,000 jobs`, ours: median(ours), unit: 'ms' });
    }
    return rows;
  } finally {
    ui.kill();
  }
}

function seedHome(folder, jobs) {
  const home = writeHome(folder);
  bridge(home, ['jobs', 'list']);
  const db = new Sqlite(join(home, 'state/bridge.sqlite3'));
  db.exec(`
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${jobs})
    INSERT INTO jobs (id, agent, state, caller, fingerprint, spec, max_runtime_seconds, created, finished, outcome, workspace)
    SELECT printf('codex_%08x', n) || lower(hex(randomblob(12))), 'codex', iif(n % 10, 'completed', 'failed'), 'bench',
      hex(randomblob(32)), json_object('filler', hex(randomblob(150))), 60, unixepoch() - 60 * n, unixepoch() - 60 * n, '{}',
      '/work/' || (n % 10)
    FROM numbers ORDER BY n DESC;
    INSERT INTO job_texts SELECT id, 'prompt', 0, 200, hex(randomblob(100)) FROM jobs`);
  db.close();
  return home;
}

function bridge(home, args) {
  return execFileSync(process.execPath, [LAUNCHER, ...args, '--home', home], {
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}
