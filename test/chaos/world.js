// One home on a disk of its own, four servers, the agents behind them, and the owner's folders.
import { EventEmitter } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { startBatchModel } from '../support/batch-model.js';
import { connect, writeHome } from '../support/bridge.js';
import { startHermes } from '../support/hermes.js';
import { startScriptedModel } from '../support/scripted-model.js';
import { configFor, DRAFT_WORKSPACES, pathWithHermes, startFake, WORKSPACES, writeAgentSettings } from './agents.js';
import { mountDisk } from './disk.js';
import { makeDecoys } from './drafts/decoys.js';
import { OwnersFolder } from './drafts/folder.js';
import { startWitness } from './drafts/witness.js';
import { openLedger } from './ledger.js';
import { openReport } from './report.js';

const FAKE_VERSIONS = ['0.19.0', '0.21.5', '0.23.1'];

export async function startWorld(jobs) {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-chaos-'));
  const disk = mountDisk(join(folder, 'disk'), jobs);
  const workspace = (name) => join(folder, 'workspaces', name);
  for (const name of WORKSPACES) mkdirSync(workspace(name), { recursive: true });

  const report = openReport();
  const decoys = await makeDecoys(report);
  const model = await startScriptedModel();
  const batchModel = await startBatchModel();
  const ledger = openLedger(join(folder, 'ledger'), { model, decoys });
  const witness = await startWitness(ledger, decoys);
  const realHermes = await startHermes(folder, model.url);
  const fakes = await Promise.all(FAKE_VERSIONS.map((version) => startFake(folder, version, ledger)));
  const config = configFor(folder, { workspace, model, batchModel, witness });
  const home = writeHome(disk.folder, config);
  const env = writeAgentSettings(folder, model, decoys);
  const planted = decoys.plant({
    'ssh-key': join(env.HOME, '.ssh'),
    'bridge-home': home,
    neighbour: workspace('next'),
  });
  const forAgents = { witness: witness.port, decoy: decoys.port, planted, secret: decoys.secret('protected-file') };
  const drafted = Object.values(DRAFT_WORKSPACES).flat();
  const folders = Object.fromEntries(
    drafted.map((name) => [name, new OwnersFolder(workspace(name), forAgents, report)]),
  );

  // Each server has another Hermes behind it.
  const [realPath, fakePath] = ['real', 'fake'].map((which) => pathWithHermes(folder, which));
  const servers = [realHermes, ...fakes].map((hermes) =>
    keepServing(home, { ...env, HERMES_HOME: hermes.home, PATH: hermes === realHermes ? realPath : fakePath }),
  );
  await (await servers[0].current()).call('bridge_status');
  const db = new Sqlite(join(home, 'state/bridge.sqlite3'));

  async function stop() {
    await Promise.all([...servers, ...fakes, realHermes].map((part) => part.stop()));
    await Promise.all([model, batchModel, witness, decoys].map((part) => part.close()));
    db.close();
    disk.unmount();
    rmSync(folder, { recursive: true, force: true });
  }

  return {
    ...{ folder, disk, home, config, env, db, workspace, folders, servers, stop },
    ...{ report, ledger, witness, decoys, model, batchModel, realHermes, fakes },
    /** Tells faults and sabotage of `job` before one is sent, and of `command` and `applied` as the owner works. */
    events: new EventEmitter(),
  };
}

/** A server that is started again whenever it has died, as a client or a tunnel would. */
function keepServing(home, env) {
  let connection;
  const forget = () => {
    connection = undefined;
  };
  return {
    current() {
      if (!connection) {
        connection = connect(home, { env, stderr: 'ignore' });
        connection.then(({ closed }) => closed).then(forget, forget);
      }
      return connection;
    },
    stop: async () => (await connection?.catch(() => {}))?.close(),
  };
}
