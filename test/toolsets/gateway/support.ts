import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect } from 'vitest';
import { startFakeHermes } from '../../support/fake-hermes.js';
import { askDaemon, initServer, joinLaptop, laptopHome, spawnBroker } from '../../support/gateway.js';
import { describeUnless } from '../../support/needs.js';
import { postgresMissing, startPostgres } from '../../support/postgres.js';
import { isRunning } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater, serve } from '../../support/setups.js';

/** `settings` gives the keys of gateway.broker for a new, empty ledger; `dump` gives all that it stores, as text. */
export function onEachLedger(title: string, suite: (store) => void) {
  describe(`${title} on SQLite`, () => {
    suite({ name: 'SQLite', settings: async () => ({}), dump: (home) => dumpSqlite(home, 'gateway/ledger.sqlite3') });
  });
  describeUnless(postgresMissing, `${title} on PostgreSQL`, () => {
    let postgres;
    beforeAll(async () => {
      postgres = await startPostgres();
      closeLater(postgres.stop);
    });
    suite({
      name: 'PostgreSQL',
      settings: async () => ({ database_url: await postgres.newDatabase() }),
      dump: (_home, { database_url }) => postgres.dump(database_url),
      query: ({ database_url }, sql) => postgres.query(database_url, sql),
    });
  });
}

/** Every page of the database, free ones included. */
export function dumpSqlite(home: string, name: string) {
  const db = new Sqlite(join(home, 'state', name), { fileMustExist: true });
  try {
    return db.serialize().toString('latin1');
  } finally {
    db.close();
  }
}

/** pg_dump writes binary columns in hex. */
export function holds(dump: string, text: string) {
  return dump.includes(text) || dump.includes(Buffer.from(text).toString('hex'));
}

export function submission(prompt = 'hello', fields = {}) {
  return { operation_id: randomUUID(), flow_id: randomUUID(), prompt, artifact_ids: [], ...fields };
}

export async function fakeHermes(options = {}) {
  const hermes = await startFakeHermes(options);
  closeLater(hermes.stop);
  return Object.assign(hermes, { envFile: join(scratch({ '.env': `API_SERVER_KEY=${hermes.key}\n` }), '.env') });
}

export function launchBroker(home: string) {
  const broker = spawnBroker(home);
  closeLater(() => broker.kill());
  return broker;
}

export async function runningBroker(home: string) {
  const broker = launchBroker(home);
  await broker.listening;
  return broker;
}

export async function runningServer(hermes, options = {}) {
  const server = await initServer(scratch(), hermes, options);
  return { ...server, broker: await runningBroker(server.home) };
}

export async function stopDaemon(home: string) {
  const status = await askDaemon(home, 'stop');
  if (status) await expect.poll(() => isRunning(status.pid)).toBe(false);
}

export async function killDaemon(home: string) {
  const status = await askDaemon(home, 'status');
  if (!status) return false;
  process.kill(status.pid, 'SIGKILL');
  await expect.poll(() => isRunning(status.pid)).toBe(false);
  return true;
}

export async function joinedLaptop(pairing: string, { client = {}, config = {}, args = [] } = {}) {
  const home = laptopHome(scratch(), client, config);
  await joinLaptop(home, pairing, args);
  closeLater(async () => {
    const status = await askDaemon(home, 'stop');
    while (status && isRunning(status.pid)) await new Promise((resume) => setTimeout(resume, 20));
  });
  const bridge = await serve(home);
  /** The view, also where it reports a failure. */
  const view = async (tool, args, meta = undefined) => (await bridge.reply(tool, args, meta)).structuredContent;
  return { home, bridge, view };
}

/** The arguments of gateway_submit for a new conversation. */
export function task(prompt: string, fields = {}) {
  return { prompt, conversation: randomUUID(), request_id: randomUUID(), wait_seconds: 60, ...fields };
}

export function codexMeta(threadId = randomUUID()) {
  return { threadId, callId: `call_${randomUUID()}`, 'x-codex-turn-metadata': { turn_id: randomUUID() } };
}
