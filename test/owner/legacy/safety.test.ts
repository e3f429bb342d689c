import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { textLength } from '../../../src/core/jobs/texts.js';
import { inspectProcess } from '../../../src/core/os/identity.js';
import { importLegacy, previewImport } from '../../../src/owner/legacy/import.js';
import { LAUNCHER, runCli } from '../../support/cli.js';
import { query } from '../../support/processes.js';
import { runOnTerminal } from '../../support/pty.js';
import { Legacy } from '../../support/release-legacy.js';
import { scratch } from '../../support/scratch.js';
import {
  auditLines,
  codexId,
  codexJob,
  context,
  importAll,
  migrateCli,
  newHome,
  openCodeJob,
  run,
  THEN,
} from './fixture.js';

const newBridge = () => new Bridge(locateHome(newHome()));

describe('bridge migrate', () => {
  it('only previews without --yes or a terminal, and makes no home', async () => {
    const home = newHome();
    const { exitCode, stdout } = await migrateCli(new Legacy().store('runs', run('one')), home);
    expect(stdout).toMatch(/hermes runs +1 +1\n.*add +api_url +"http:\/\/127.0.0.1:1".*Nothing was imported/s);
    expect([exitCode, existsSync(home)]).toEqual([0, false]);
  });

  it.each([
    ['y', true],
    ['', false],
  ])('takes the answer "%s" on a terminal', async (answer, imported) => {
    const [home, legacy] = [newHome(), new Legacy().store('runs', run('one'))];
    const terminal = runOnTerminal(process.execPath, [LAUNCHER, 'migrate', legacy.root, '--home', home], {
      env: { PATH: process.env.PATH, HOME: scratch() },
    });
    await terminal.waitFor('Import this?');
    terminal.type(`${answer}\r`);
    await terminal.exited;
    expect(existsSync(home)).toBe(imported);
  });

  it('refuses a folder that is no installation, and a home inside the source', async () => {
    const legacy = new Legacy();
    expect(await runCli(['migrate', scratch()])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('has neither'),
    });
    for (const home of [legacy.root, join(legacy.root, 'home')]) {
      expect(() => importLegacy(new Bridge(locateHome(home)), legacy.root)).toThrow('must stay as it is');
    }
  });

  it('is finished by a second run after a kill half-way, with every text once', async () => {
    const jobs = Array.from({ length: 6000 }, (_, n) => codexJob(n, { prompt: 'p'.repeat(2000) }));
    const legacy = new Legacy().store('codex', ...jobs).write({ 'state/audit.jsonl': auditLines('a') });
    legacy.store('runs', run('first')).store('contexts', context());

    // It cannot store a job until the home is unlocked, or reach the end while the last old table is locked.
    const {
      db,
      home: { root: home },
    } = newBridge();
    db.sqlite.exec('BEGIN IMMEDIATE');
    const args = [LAUNCHER, 'migrate', legacy.root, '--home', home, '--yes'];
    const child = spawn(process.execPath, args, { stdio: 'ignore' });
    const exited = once(child, 'exit');
    await expect.poll(() => existsSync(join(home, 'bridge-config.json'))).toBe(true);
    const lock = new Sqlite(join(legacy.root, 'state/contexts.sqlite3')).exec('BEGIN EXCLUSIVE');
    db.close();
    await expect.poll(() => query(home, 'SELECT 1 FROM jobs LIMIT 1'), { interval: 2 }).toHaveLength(1);
    child.kill('SIGKILL');
    await exited;
    lock.close();

    const { counts } = await importAll(legacy, home);
    expect(counts).toMatchObject({ hermes_runs: { new: 0 }, contexts: { new: 1 } });
    expect(query(home, 'SELECT count(*) AS jobs FROM jobs')).toEqual([{ jobs: 6001 }]);
    expect(query(home, 'SELECT sum(chars) AS chars FROM job_texts')).toEqual([{ chars: 6000 * 2000 }]);
    for (const file of ['bridge-config.json', 'state/audit.jsonl', 'state/legacy/audit.jsonl']) {
      expect(statSync(join(home, file)).mode & 0o777).toBe(0o600);
    }
  });

  it('logs an event once, though a kill came between the live log and the archive', () => {
    const [bridge, legacy] = [newBridge(), new Legacy().write({ 'state/audit.jsonl': auditLines('a') })];
    importLegacy(bridge, legacy.root);
    rmSync(join(bridge.home.state, 'legacy/audit.jsonl'));
    importLegacy(bridge, legacy.root);
    expect(bridge.audit.recent(10).events.map(({ action }) => action)).toEqual(['submit', 'migrate', 'migrate']);
  });

  it('brings over what the old bridge has done since', () => {
    const [bridge, legacy] = [newBridge(), new Legacy().store('runs', run('one')).store('contexts', context())];
    importLegacy(bridge, legacy.write({ 'state/audit.jsonl': auditLines('a') }).root);
    legacy.store('runs', run('one', { status: 'completed', output: 'late' }), run('two'));
    legacy.store('contexts', context({ updated: THEN + 5, closed: THEN + 5 }));
    importLegacy(
      bridge,
      legacy.write({ 'state/audit.jsonl.1': auditLines('a'), 'state/audit.jsonl': auditLines('b') }).root,
    );
    expect(bridge.db.all('SELECT request_id, state FROM jobs ORDER BY request_id')).toEqual([
      { request_id: 'one', state: 'completed' },
      { request_id: 'two', state: 'unknown' },
    ]);
    expect(bridge.db.all('SELECT closed FROM contexts')).toEqual([{ closed: THEN + 5 }]);
    expect(readFileSync(join(bridge.home.state, 'legacy/audit.jsonl'), 'utf8')).toBe(auditLines('a', 'b'));
  });
});

describe('a job that the old bridge calls unfinished', () => {
  const { pid } = process;
  const ticks = inspectProcess(pid).startTicks;
  const now = Date.now() / 1000;
  const running = { status: 'running', finished: null, exit_code: null };

  it.each([
    ['its worker lives', 'codex', codexJob(1, { ...running, pid, worker_start_ticks: ticks })],
    ['only its child lives', 'codex', codexJob(1, { ...running, child_pid: pid, child_start_ticks: ticks })],
    ['a process of its pid began with it', 'codex', codexJob(1, { ...running, pid, started: now - process.uptime() })],
    ['it is about to start', 'codex', codexJob(1, { status: 'queued', created: now + 3600, started: null })],
    [
      'it can still be approved',
      'codex',
      codexJob(1, { status: 'pending_local_approval', approval_expires: now + 3600 }),
    ],
    [
      'it was lost, but lives',
      'opencode-tasks',
      openCodeJob(1, { status: 'unknown_exit', child_pid: pid, child_start_ticks: ticks }),
    ],
  ])('stops the import while %s', (_why, database, row) => {
    const bridge = newBridge();
    expect(() => importLegacy(bridge, new Legacy().store(database, row).root)).toThrow(
      `${row.job_id} of the old bridge is alive`,
    );
    expect(existsSync(bridge.home.root)).toBe(false);
  });

  it.each([
    ['start ticks', { worker_start_ticks: ticks + 1 }],
    ['start time', {}],
  ])('is unknown if its pid now has another %s', (_how, fields) => {
    const bridge = newBridge();
    importLegacy(bridge, new Legacy().store('codex', codexJob(1, { ...running, pid, ...fields })).root);
    expect(readJob(bridge, codexId(1))).toMatchObject({ state: 'unknown', outcome: { reason: 'no_terminal_record' } });
  });
});

describe('a damaged source', () => {
  it.each([
    [
      'runs.sqlite3 cannot be read.*SQLITE_NOTADB',
      () => new Legacy().write({ 'state/runs.sqlite3': 'text '.repeat(99) }),
    ],
    ['row 1 has no usable job_id', () => new Legacy().store('codex', codexJob(1, { job_id: '../../secret' }))],
    ['row 1 has no usable created', () => new Legacy().store('contexts', context({ created: 'today' }))],
    ['codex.max_runtime_seconds must', () => new Legacy({ codex: { max_runtime_seconds: 0 } })],
  ])('is refused before anything is written: %s', (words, make) => {
    const bridge = newBridge();
    expect(() => importLegacy(bridge, make().root)).toThrow(new RegExp(words));
    expect(existsSync(bridge.home.root)).toBe(false);
  });

  it('keeps a run whose cached result is garbled, since its request must not be sent again', () => {
    const legacy = new Legacy().store('runs', run('one', undefined, { result: '{"sta' }));
    expect(previewImport(newBridge(), legacy.root).counts.hermes_runs).toEqual({ found: 1, new: 1 });
  });

  it('has no file read through a link, or under a name that is not the log', () => {
    const secret = join(scratch({ secret: 'private' }), 'secret');
    const [bridge, legacy] = [newBridge(), new Legacy().store('codex', codexJob(1), codexJob(2, { log_path: secret }))];
    mkdirSync(join(legacy.root, 'state/codex-logs'));
    symlinkSync(secret, join(legacy.root, `state/codex-logs/${codexId(1)}.jsonl`));
    expect(importLegacy(bridge, legacy.root).warnings).toEqual(
      [1, 2].map((n) => `The log of ${codexId(n)} was not found.`),
    );
  });

  it('has a log cut at 64 MiB, and the job says so', () => {
    const [bridge, log] = [newBridge(), `state/codex-logs/${codexId(1)}.jsonl`];
    const legacy = new Legacy().store('codex', codexJob(1)).write({ [log]: '' });
    truncateSync(join(legacy.root, log), 2 ** 32);
    importLegacy(bridge, legacy.root);
    expect(textLength(bridge, codexId(1), 'log')).toBe(2 ** 26);
    expect(readJob(bridge, codexId(1)).report).toMatchObject({ outputTruncated: true });
  });
});
