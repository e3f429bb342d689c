// One home on a small disk, four servers, and the agents behind them.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { startBatchModel } from '../support/batch-model.js';
import { connect, writeHome } from '../support/bridge.js';
import { CODEX, writeCodexConfig } from '../support/codex.js';
import { startFakeHermes } from '../support/fake-hermes.js';
import { startHermes } from '../support/hermes.js';
import { startScriptedModel } from '../support/scripted-model.js';

const FAKE_VERSIONS = ['0.19.0', '0.21.5', '0.23.1'];
const WORKSPACES = ['real', 'read', 'write-0', 'write-1', 'write-2', 'opencode', 'batch'];
/** It has room for one job, so that approved jobs must queue. */
export const QUEUED_WORKSPACE = 'write-0';
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export async function startWorld() {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-chaos-'));
  const disk = join(folder, 'disk');
  const workspace = (name) => join(folder, 'workspaces', name);
  for (const path of [disk, ...WORKSPACES.map(workspace)]) mkdirSync(path, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', disk]);

  const ledger = openLedger(join(folder, 'ledger'));
  const model = await startScriptedModel();
  const batchModel = await startBatchModel();
  const realHermes = await startHermes(folder, model.url);
  const fakes = await Promise.all(FAKE_VERSIONS.map((version) => startFake(folder, version, ledger)));
  const home = writeHome(disk, configFor(folder, workspace, batchModel));
  const env = writeCodexConfig(folder, model.url);
  // Each server has another Hermes behind it.
  const servers = [realHermes, ...fakes].map((hermes) => keepServing(home, { ...env, HERMES_HOME: hermes.home }));
  await (await servers[0].current()).call('bridge_status');
  const db = new Sqlite(join(home, 'state/bridge.sqlite3'));

  async function stop() {
    await Promise.all([...servers, ...fakes, realHermes].map((part) => part.stop()));
    await Promise.all([model.close(), batchModel.close()]);
    db.close();
    execFileSync('umount', ['--lazy', disk]);
    rmSync(folder, { recursive: true, force: true });
  }

  return { disk, home, env, db, workspace, ledger, model, batchModel, realHermes, fakes, servers, stop };
}

function configFor(folder, workspace, batchModel) {
  const codex = join(folder, 'codex');
  const script = `case $PWD in */real) exec '${CODEX}' "$@";; esac; exec '${here('../support/fake-codex.js')}' "$@"`;
  writeFileSync(codex, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const execution = { enabled: true, allowed_workspaces: [workspace('opencode')], allowed_models: ['fake/model'] };
  return {
    toolsets: ['core', 'ask', 'worker'],
    ask: { max_concurrency: 3, asks_per_hour: 100_000, polls_per_minute: 100_000 },
    codex: {
      binary: codex,
      watchdog_interval_seconds: 5,
      workspaces: WORKSPACES.map((name) => ({
        path: workspace(name),
        max_concurrency: name === QUEUED_WORKSPACE ? 1 : 4,
      })),
    },
    opencode: { enabled: true, binary: here('fake-opencode.js'), execution },
    worker: {
      base_url: batchModel.url,
      model: 'scripted',
      hermes_binary: here('../support/fake-worker-hermes.js'),
      readable_roots: [workspace('batch')],
      concurrency: 2,
    },
  };
}

/** What really happened, written by the agents and the owner themselves, on another disk than the bridge's. */
function openLedger(file) {
  writeFileSync(file, '');
  return {
    file,
    note: (event, tag) => appendFileSync(file, `${event} ${tag}\n`),
    lines: () => readFileSync(file, 'utf8').split('\n'),
  };
}

async function startFake(folder, version, ledger) {
  const fake = await startFakeHermes({ version });
  const home = join(folder, `hermes-${version}`);
  mkdirSync(home);
  writeFileSync(join(home, '.env'), `API_SERVER_KEY=${fake.key}\nAPI_SERVER_PORT=${new URL(fake.url).port}\n`);
  playRuns(fake, ledger);
  return { ...fake, home };
}

async function playRuns(fake, ledger) {
  for (;;) {
    const run = await fake.nextRun();
    const [, seconds, answer] = run.prompt.match(/sleep (\S+).*SAY:(\S+)/s);
    ledger.note('began', answer);
    setTimeout(() => {
      if (run.status !== 'running' || run.forgotten) return;
      ledger.note('ended', answer);
      run.complete(answer);
    }, seconds * 1000);
  }
}

/** A server that is started again whenever it has died, as a client or a tunnel would. */
function keepServing(home, env) {
  let connection;
  async function start() {
    const bridge = await connect(home, { env, stderr: 'ignore' });
    bridge.closed.then(() => {
      connection = undefined;
    });
    return bridge;
  }
  return {
    current() {
      connection ??= start();
      return connection;
    },
    stop: async () => (await connection)?.close(),
  };
}
