// The broker as a process, over TLS, with a fake Hermes that the test drives.
import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { gatewayChecks } from '../../../src/toolsets/gateway/checks.js';
import { startUi } from '../../owner/page/support.js';
import { gatewayCommand, wireClient } from '../../support/gateway.js';
import { query } from '../../support/processes.js';
import {
  dumpSqlite,
  fakeHermes,
  holds,
  launchBroker,
  onEachLedger,
  runningBroker,
  runningServer,
  submission,
} from './support.js';

function deviceOf(pairing: string) {
  const wire = wireClient(pairing);
  const read = async (id) => (await wire.get(`/v1/operations/${id}`)).body;
  return {
    ...wire,
    read,
    submit: async (...args) => (await wire.post('/v1/operations', submission(...args))).body,
    until: ({ operation_id }, expected) => expect.poll(() => read(operation_id)).toMatchObject(expected),
  };
}

onEachLedger('a broker', (store) => {
  let hermes, settings, server, broker, device;

  beforeAll(async () => {
    hermes = await fakeHermes();
    settings = await store.settings();
    server = await runningServer(hermes, { broker: settings });
    broker = server.broker;
    device = deviceOf(server.pairing);
  });

  it('streams each change, resumes from a cursor, and leaves no text in any database', async () => {
    const notes = Buffer.from('ATTACHED-MARMOT');
    const headers = {
      'content-type': 'text/plain',
      'x-content-sha256': createHash('sha256').update(notes).digest('hex'),
    };
    const { artifact_id } = (await device.post('/v1/artifacts', notes, headers)).body;
    const sent = await device.submit('PROMPT-WALRUS', { artifact_ids: [artifact_id] });
    const run = await hermes.nextRun();
    expect(run.prompt).toMatch(/^PROMPT-WALRUS\n\n\[Attachment .*untrusted.*\nATTACHED-MARMOT\n/);
    await device.until(sent, { remote_task_id: run.id });
    const dumps = () => store.dump(server.home, settings) + dumpSqlite(server.home, 'bridge.sqlite3');
    const whileRunning = dumps();
    run.complete('RESULT-OTTER');

    const events = [];
    for await (const event of device.events()) if (events.push(event) && event.data.result) break;
    expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
    expect([...new Set(events.map(({ data }) => data.state))]).toEqual(['accepted', 'running', 'completed']);
    for await (const event of device.events('', { 'last-event-id': events.length - 1 })) {
      expect(event).toEqual(events.at(-1));
      expect(event).toMatchObject({ event: 'operation', data: { result: { text: 'RESULT-OTTER' } } });
      break;
    }
    const stored = whileRunning + dumps() + readFileSync(join(server.home, 'state/audit.jsonl')) + broker.log();
    expect(holds(stored, sent.operation_id)).toBe(true);
    expect(['WALRUS', 'MARMOT', 'OTTER'].filter((word) => holds(stored, word))).toEqual([]);
  });

  it('lets one broker dispatch, and the next pick up a run by polling Hermes', async () => {
    const sent = await device.submit('long work');
    const run = await hermes.nextRun();
    await device.until(sent, { remote_task_id: run.id });
    const second = launchBroker(server.home);
    if (store.name === 'SQLite') await expect(second.listening).rejects.toThrow('Another broker is running');
    else await expect.poll(second.log).toContain('Standing by');
    await broker.kill();
    run.complete('finished meanwhile');
    broker = store.name === 'SQLite' ? launchBroker(server.home) : second;
    await broker.listening;
    await device.until(sent, { state: 'completed', result: { text: 'finished meanwhile' } });
    expect(hermes.runs.filter(({ prompt }) => prompt === 'long work')).toHaveLength(1);
    expect(query(server.home, "SELECT id FROM jobs WHERE state IN ('queued', 'running', 'unknown')")).toEqual([]);
  });

  it('never sends again what a crash left in doubt, and holds the flow until the owner clears it', async () => {
    const held = hermes.holdNextReply();
    const lost = await device.submit('in doubt');
    await Promise.all([held.reached, hermes.nextRun()]);
    const next = await device.submit('next turn', { flow_id: lost.flow_id });
    await broker.kill();
    held.release();
    broker = await runningBroker(server.home);
    await device.until(lost, { state: 'outcome_unknown', remote_task_id: null, error: { code: 'restart_unknown' } });
    const { result_id } = await device.read(lost.operation_id);

    await device.submit('another flow');
    const other = await hermes.nextRun();
    other.complete();
    expect([other.prompt, (await device.read(next.operation_id)).state]).toEqual(['another flow', 'accepted']);

    expect(await gatewayCommand(server.home, ['clear', lost.operation_id])).toMatchObject({ exitCode: 0 });
    await device.until(lost, { state: 'failed', result_id, error: { code: 'cleared_by_owner' } });
    (await hermes.nextRun()).complete('went on');
    await device.until(next, { result: { text: 'went on' } });
    expect(hermes.runs.filter(({ prompt }) => prompt === 'in doubt')).toHaveLength(1);
  });

  it('sends after a crash what it was only preparing, unless that was canceled', async () => {
    const prepare = async (prompt) => {
      const held = hermes.holdNextReply('GET /v1/capabilities');
      const sent = await device.submit(prompt);
      await held.reached;
      return { sent, release: held.release };
    };
    const withdrawn = await prepare('withdrawn');
    expect((await device.post(`/v1/operations/${withdrawn.sent.operation_id}/cancel`)).body.state).toBe('canceled');
    withdrawn.release();
    await expect.poll(() => query(server.home, "SELECT id FROM jobs WHERE state = 'cancelled'")).toHaveLength(1);

    const { sent, release } = await prepare('only prepared');
    await broker.kill();
    release();
    broker = await runningBroker(server.home);
    (await hermes.nextRun()).complete('sent once');
    await device.until(sent, { state: 'completed', result: { text: 'sent once' } });
    expect(hermes.runs.filter(({ prompt }) => prompt === 'withdrawn')).toEqual([]);
  });

  if (store.name === 'PostgreSQL') {
    it('exits when it loses its lock', async () => {
      await store.query(settings, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'");
      expect((await broker.exited)[0]).toBe(1);
      expect(broker.log()).toContain('stopped dispatching');
    });
  }
});

describe('dispatch', () => {
  let hermes, server, device;

  beforeAll(async () => {
    hermes = await fakeHermes({ version: '0.23.1' });
    server = await runningServer(hermes, { broker: { concurrency: 2 } });
    device = deviceOf(server.pairing);
  });

  it('runs as many flows at once as it may, each in order and in one session', async () => {
    const first = await device.submit('a1');
    const rest = [
      await device.submit('a2', { flow_id: first.flow_id }),
      await device.submit('b'),
      await device.submit('c'),
    ];
    const [a1, b] = [await hermes.nextRun(), await hermes.nextRun()].sort((x, y) => x.prompt.localeCompare(y.prompt));
    await device.until(rest[1], { remote_task_id: b.id });
    expect([a1.prompt, b.prompt, hermes.runs.length]).toEqual(['a1', 'b', 2]);
    a1.complete('one');
    const a2 = await hermes.nextRun();
    expect([a2.prompt, a2.sessionId, a2.history.at(-1).content]).toEqual(['a2', a1.sessionId, 'one']);
    expect(b.sessionId).not.toBe(a1.sessionId);
    for (const run of [a2, b]) run.complete();
    (await hermes.nextRun()).complete();
    for (const sent of rest) await device.until(sent, { state: 'completed' });
  });

  it('cancels waiting work at once, and running work once Hermes confirms', async () => {
    const running = await device.submit('running');
    const waiting = await device.submit('waiting', { flow_id: running.flow_id });
    const run = await hermes.nextRun();
    run.ignoreStop = true;
    const cancel = async ({ operation_id }) => (await device.post(`/v1/operations/${operation_id}/cancel`)).body;
    expect(await cancel(waiting)).toMatchObject({ state: 'canceled' });
    expect(await cancel(running)).toMatchObject({ state: 'running', error: { code: 'cancel_unconfirmed' } });
    await cancel(running);
    await expect.poll(() => run.status).toBe('stopping');
    run.end('cancelled');
    await device.until(running, { state: 'canceled', error: null });
    expect(hermes.requests.filter(({ path }) => path.endsWith('/stop'))).toHaveLength(1);
  });

  it('keeps work while Hermes is down or full, and fails what Hermes refuses', async () => {
    await hermes.kill();
    const sent = await device.submit('patient');
    await expect.poll(server.broker.log).toContain('Nothing listens');
    expect((await device.get('/v1/peer-policy')).body).toMatchObject({ context_limit: 5, peer: { reachable: false } });
    hermes.answerNext(429);
    await hermes.restart();
    (await hermes.nextRun()).complete('at last');
    await device.until(sent, { result: { text: 'at last' } });

    hermes.answerNext(400);
    const error = { code: 'peer_rejected', details: { execution_started: false } };
    await device.until(await device.submit('unwelcome'), { state: 'failed', error });
  });

  it("shows a run's command on the owner's page, and passes the answer to Hermes", async () => {
    const origin = 'https://server.example';
    const { url, password, configure } = await startUi(server.home, { origin });
    const post = (path, headers, form = {}) =>
      fetch(url + path, {
        method: 'POST',
        redirect: 'manual',
        headers: { origin: url, ...headers },
        body: new URLSearchParams(form),
      });
    const cookie = (await post('/sign-in', {}, { password })).headers.get('set-cookie').split(';')[0];
    const sent = await device.submit();
    const run = await hermes.nextRun();
    await run.watched();
    run.askApproval('rm -rf build');
    await device.until(sent, { awaiting_approval: true });
    const linkWith = async (ui) => {
      configure(ui);
      return (await device.get(`/v1/operations/${sent.operation_id}`)).body.approval_url;
    };
    expect(await linkWith({ allow_approvals: true })).toBe(`${origin}/`);
    expect(await linkWith({ origin: url })).toBeUndefined();
    expect(await linkWith({ origin, allow_approvals: false })).toBeUndefined();
    const page = await (await fetch(url, { headers: { cookie } })).text();
    expect(page).toContain('rm -rf build');
    expect((await post(/\/approvals\/\d+\/deny/.exec(page)[0], { cookie })).status).toBe(303);
    await expect.poll(() => run.answers).toMatchObject([{ choice: 'deny', command: 'rm -rf build' }]);
    run.complete('left alone');
    await device.until(sent, { state: 'completed', awaiting_approval: false });
  });

  it('keeps a command only while the owner may have to read it, even across a crash', async () => {
    const own = await runningServer(hermes);
    const sent = await deviceOf(own.pairing).submit();
    const run = await hermes.nextRun();
    await run.watched();
    run.emit({ event: 'tool.started', tool: 'terminal', preview: 'cat EVENT-HERON' });
    run.askApproval('rm COMMAND-STOAT');
    await deviceOf(own.pairing).until(sent, { awaiting_approval: true });
    const stored = () => ['HERON', 'STOAT'].filter((word) => holds(dumpSqlite(own.home, 'bridge.sqlite3'), word));
    expect(stored()).toEqual(['STOAT']);
    await own.broker.kill();
    run.expireApproval();
    run.complete('done');
    await runningBroker(own.home);
    await deviceOf(own.pairing).until(sent, { state: 'completed' });
    expect(stored()).toEqual([]);
  });

  it("reports a failure without Hermes's words", async () => {
    const sent = await device.submit('doomed');
    (await hermes.nextRun()).fail('the provider said: doomed');
    await device.until(sent, {
      state: 'failed',
      error: { code: 'peer_failed', message: expect.not.stringContaining('doomed') },
    });
    const stored = dumpSqlite(server.home, 'bridge.sqlite3') + dumpSqlite(server.home, 'gateway/ledger.sqlite3');
    expect(holds(stored, 'doomed')).toBe(false);
  });

  it("settles an unknown run from later evidence, and frees Hermes's session after a clear", async () => {
    const [settled, cleared] = [await device.submit('settled'), await device.submit('cleared')];
    const runs = [await hermes.nextRun(), await hermes.nextRun()];
    for (const run of runs) run.cutOff();
    for (const sent of [settled, cleared]) await device.until(sent, { state: 'outcome_unknown' });
    runs.find(({ prompt }) => prompt === 'settled').complete('found');
    await gatewayCommand(server.home, ['clear', cleared.operation_id]);
    const next = await device.submit('next', { flow_id: cleared.flow_id });
    const run = await hermes.nextRun();
    expect(run.status).toBe('running');
    run.complete();
    await device.until(next, { state: 'completed' });
    await device.until(settled, { state: 'completed', result: { text: 'found' } });
  });

  it('rotates the key while it runs, and shows the owner an operation', async () => {
    const sent = await device.submit('before the rotation');
    const run = await hermes.nextRun();
    expect(await gatewayCommand(server.home, ['rotate-key'])).toMatchObject({ exitCode: 0 });
    const file = join(server.home, 'state/gateway/broker.keys');
    writeFileSync(file, readFileSync(file, 'utf8').split('\n')[0]);
    run.complete('after it');
    await device.until(sent, { state: 'completed' });
    const shown = await gatewayCommand(server.home, ['operations', sent.operation_id]);
    expect(shown).toMatchObject({ device: 'laptop', prompt: 'before the rotation', result: { text: 'after it' } });
  });

  it("ends a revoked device's stream and its work", async () => {
    const desk = deviceOf((await gatewayCommand(server.home, ['devices', 'add', 'desk'])).pairing);
    await desk.submit('on the desk');
    const run = await hermes.nextRun();
    let last;
    for await (const event of desk.events()) {
      if (!last) await gatewayCommand(server.home, ['devices', 'revoke', 'desk']);
      last = event;
    }
    expect(last).toMatchObject({ event: 'error', data: { error: { code: 'unauthorized' } } });
    await expect.poll(() => run.status).toBe('cancelled');
    const { devices } = await gatewayCommand(server.home, ['devices', 'list']);
    expect(devices).toMatchObject([
      { name: 'desk', status: 'revoked' },
      { name: 'laptop', status: 'paired' },
    ]);
  });

  it('stops cleanly on SIGTERM, and makes no new key beside a ledger that has data', async () => {
    const statuses = async () => (await gatewayChecks(new Bridge(locateHome(server.home)))).map(({ status }) => status);
    expect(await statuses()).toEqual(['PASS', 'PASS', 'PASS']);
    expect((await server.broker.kill('SIGTERM'))[0]).toBe(0);
    expect(await statuses()).toEqual(['PASS', 'PASS', 'WARN']);
    const file = join(server.home, 'state/gateway/broker.keys');
    renameSync(file, `${file}.backup`);
    const { error } = await gatewayCommand(server.home, ['init', '--device', randomUUID()]);
    expect(error.message).toContain('already encrypted');
  });
});
