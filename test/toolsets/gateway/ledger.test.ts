// The ledger and its routes, in this process, with nothing dispatching. The same suite runs on both databases.
import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { Attempt } from '../../../src/toolsets/gateway/broker/attempt.js';
import { brokerApp } from '../../../src/toolsets/gateway/broker/routes.js';
import { isFinal } from '../../../src/toolsets/gateway/common/contract.js';
import { brokerKeyFile, makeGatewayFolder } from '../../../src/toolsets/gateway/common/files.js';
import { Keyring } from '../../../src/toolsets/gateway/common/keyring.js';
import { addDevice, revokeDevice } from '../../../src/toolsets/gateway/ledger/devices.js';
import { readEvents } from '../../../src/toolsets/gateway/ledger/events.js';
import { keysInUse, Ledger } from '../../../src/toolsets/gateway/ledger/ledger.js';
import { isFlowAtLimit, readOperation } from '../../../src/toolsets/gateway/ledger/snapshots.js';
import * as moves from '../../../src/toolsets/gateway/ledger/transitions.js';
import { expire, rotateKey } from '../../../src/toolsets/gateway/ledger/upkeep.js';
import { writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { holds, onEachLedger, submission } from './support.js';

const MIB = 1024 * 1024;
const DAY = 86_400;

const answer = (text: string) => ({ state: 'completed', text, files: [], warnings: [] });
const UNKNOWN = { state: 'outcome_unknown', error: { code: 'submission_unknown', message: 'Lost.' } };

function skip(seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
}

afterEach(() => vi.useRealTimers());

onEachLedger('the ledger', (store) => {
  async function open(limits = {}) {
    const settings = { ...(await store.settings()), ...limits };
    const bridge = new Bridge(locateHome(writeHome(scratch(), { gateway: { broker: settings } })));
    makeGatewayFolder(bridge.home);
    new Keyring(brokerKeyFile(bridge)).addKey();
    const ledger = await Ledger.open(bridge);
    closeLater(() => ledger.close());
    const app = brokerApp(ledger, undefined, () => {});
    const pair = async (name) => deviceOf(app, name, await addDevice(ledger, name));
    return {
      bridge,
      ledger,
      app,
      pair,
      laptop: await pair('laptop'),
      dump: () => store.dump(bridge.home.root, settings),
    };
  }

  it('takes a submission once, and refuses its id with other content', async () => {
    const { laptop } = await open();
    const body = submission();
    const replies = await Promise.all(Array.from({ length: 6 }, () => laptop.submit(body)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 202]);
    expect(replies[0].body).toMatchObject({
      operation_id: body.operation_id,
      state: 'accepted',
      result: null,
      error: null,
    });
    expect(await laptop.submit({ ...body, prompt: 'other' })).toMatchObject(refused(409, 'id_conflict'));
  });

  it('refuses malformed and oversized requests', async () => {
    const { laptop } = await open();
    const ids = Array.from({ length: 17 }, () => randomUUID());
    const malformed = [
      '{',
      [],
      submission(' '),
      submission('x', { flow_id: 'x' }),
      submission('x', { artifact_ids: ids }),
    ];
    for (const body of malformed) expect(await laptop.submit(body)).toMatchObject(refused(400, 'invalid_request'));
    expect((await laptop.submit(submission('é'.repeat(131_072)))).status).toBe(202);
    for (const prompt of [`${'é'.repeat(131_072)}x`, 'x'.repeat(MIB)]) {
      expect(await laptop.submit(submission(prompt))).toMatchObject(refused(413, 'request_too_large'));
    }
    expect(await laptop.send('GET', '/v1/operations/1')).toMatchObject(refused(400, 'invalid_request'));
    expect(await laptop.send('GET', '/v1/events?after=-1')).toMatchObject(refused(400, 'invalid_request'));
    expect(await laptop.send('GET', '/v1/events?after=99999999999')).toMatchObject(refused(409, 'invalid_cursor'));
  });

  it('serves only /healthz without a token, and nothing to a revoked device', async () => {
    const { app, ledger, laptop, pair } = await open();
    expect((await app.request('/healthz')).status).toBe(200);
    expect((await app.request('/v1/events')).status).toBe(401);
    const key = await laptop.start();
    await expect(addDevice(ledger, 'laptop')).rejects.toMatchObject({ code: 'conflict' });
    await revokeDevice(ledger, 'laptop');
    const again = await pair('laptop');
    expect(await laptop.read(key)).toMatchObject(refused(401, 'unauthorized'));
    expect((await again.read(key)).body.state).toBe('canceled');
  });

  it("keeps each device from another's operations, artifacts and events", async () => {
    const { ledger, laptop, pair } = await open();
    const desk = await pair('desk');
    const { artifact_id } = (await laptop.upload('notes')).body;
    const key = await laptop.start();
    const { result_id } = await moves.settle(ledger, key, answer('for the laptop'));
    const replies = [
      await desk.read(key),
      await desk.send('POST', `/v1/operations/${key.id}/cancel`),
      await desk.send('POST', '/v1/receipts', { operation_id: key.id, result_id, status: 'stored' }),
      await desk.send('GET', `/v1/artifacts/${artifact_id}`),
      await desk.submit(submission('x', { artifact_ids: [artifact_id] })),
    ];
    for (const reply of replies) expect(reply).toMatchObject(refused(404, 'not_found'));
    expect(await readEvents(ledger, 'desk', 0)).toEqual([]);
    const sameId = await desk.submit(submission('mine', { operation_id: key.id }));
    expect(sameId).toMatchObject({ status: 202, body: { state: 'accepted', result: null } });
  });

  it('accepts a burst, and lets five operations of a flow start in a rolling minute', async () => {
    const { ledger, laptop } = await open();
    const flow_id = randomUUID();
    const keys = [];
    for (let count = 0; count < 7; count++) {
      const { body } = await laptop.submit(submission('x', { flow_id }));
      expect(body.state).toBe('accepted');
      keys.push({ device: 'laptop', id: body.operation_id });
    }
    const atLimit = (flow = flow_id) => isFlowAtLimit(ledger, { device: 'laptop', flow_id: flow });
    skip(0);
    await moves.claim(ledger, keys[0]);
    skip(20);
    for (const key of keys.slice(1, 5)) {
      expect(await atLimit()).toBe(false);
      await moves.claim(ledger, key);
    }
    expect([await atLimit(), await atLimit(randomUUID())]).toEqual([true, false]);
    skip(41);
    expect(await atLimit()).toBe(false);
    await moves.claim(ledger, keys[5]);
    expect(await atLimit()).toBe(true);
    await moves.unclaim(ledger, keys[5]);
    expect(await atLimit()).toBe(false);
  });

  it('holds the quota of unfinished operations under a burst, and frees it when one is cleared', async () => {
    const { ledger, laptop } = await open({ max_unfinished: 3 });
    const replies = await Promise.all(Array.from({ length: 8 }, () => laptop.submit(submission())));
    const taken = replies.filter(({ status }) => status === 202);
    expect(taken).toHaveLength(3);
    const key = { device: 'laptop', id: taken[0].body.operation_id };
    await expect(moves.clearUnknown(ledger, key)).rejects.toMatchObject({ code: 'conflict' });
    await moves.settle(ledger, key, UNKNOWN);
    expect(await laptop.submit(submission())).toMatchObject(refused(429, 'admission_full'));
    await moves.clearUnknown(ledger, key);
    expect((await laptop.submit(submission())).status).toBe(202);
  });

  it('checks, limits and serves artifacts', async () => {
    const { laptop } = await open({ artifact_quota_bytes: MIB });
    const binary = (await laptop.upload(Buffer.from([0xff, 0xfe]))).body;
    const html = (await laptop.upload('<p>', { 'content-type': 'text/html' })).body;
    const large = (await laptop.upload('x'.repeat(600_000))).body;
    const attach = (...all) => laptop.submit(submission('x', { artifact_ids: all.map((one) => one.artifact_id) }));
    expect(await attach(binary)).toMatchObject(refused(422, 'unsupported_artifact'));
    expect(await attach(html)).toMatchObject(refused(422, 'unsupported_artifact'));
    expect(await attach(large, large)).toMatchObject(refused(413, 'artifacts_too_large'));
    expect((await attach(large)).status).toBe(202);
    expect(await laptop.upload('x', { 'x-content-sha256': '0' })).toMatchObject(refused(422, 'digest_mismatch'));
    expect(await laptop.upload('x'.repeat(600_000))).toMatchObject(refused(429, 'artifact_quota'));
    expect(await laptop.upload(Buffer.alloc(10 * MIB + 1))).toMatchObject(refused(413, 'request_too_large'));
    const served = await laptop.send('GET', `/v1/artifacts/${html.artifact_id}`);
    expect(served.body).toBe('<p>');
    expect(served.headers).toMatchObject({
      'content-type': 'application/octet-stream',
      'x-content-type-options': 'nosniff',
    });
  });

  it('takes receipts for the right result only, and fails a result over 1 MiB or 32 files', async () => {
    const { ledger, laptop } = await open();
    const [key, other] = [await laptop.start(), await laptop.start()];
    const { result_id } = await moves.settle(ledger, key, answer('x'.repeat(MIB)));
    const receipt = (fields) => laptop.send('POST', '/v1/receipts', { operation_id: key.id, result_id, ...fields });
    for (const status of ['delivered', 'delivered', 'stored'])
      expect((await receipt({ status })).body).toEqual({ ok: true });
    expect(await moves.requestCancel(ledger, key)).toMatchObject({ state: 'completed', receipt: 'delivered' });
    expect(await receipt({ status: 'stored', result_id: randomUUID() })).toMatchObject(refused(409, 'result_conflict'));
    await moves.settle(ledger, other, answer('x'.repeat(MIB + 1)));
    expect((await laptop.read(other)).body).toMatchObject({ state: 'failed', error: { code: 'result_too_large' } });
    for (const [length, state] of [
      [32, 'completed'],
      [33, 'failed'],
    ]) {
      const files = Array.from({ length }, () => ({ bytes: Buffer.from('x'), contentType: 'text/plain' }));
      expect(await moves.settle(ledger, await laptop.start(), { ...answer(''), files })).toMatchObject({ state });
    }
  });

  it('lets one of many claims win, and numbers events without a gap', async () => {
    const { ledger, laptop } = await open();
    const keys = await Promise.all(Array.from({ length: 5 }, () => laptop.start()));
    const claims = await Promise.all([...keys, ...keys, ...keys].map((key) => moves.claim(ledger, key)));
    expect(claims.filter(Boolean)).toHaveLength(5);
    expect((await readEvents(ledger, 'laptop', 0)).map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  });

  it('never changes a final state, whatever is tried in whatever order', async () => {
    const { ledger, laptop } = await open();
    const steps = {
      claim: (key) => moves.claim(ledger, key),
      unclaim: (key) => moves.unclaim(ledger, key),
      progress: (key) => moves.noteProgress(ledger, key, { remote_id: 'run' }),
      complete: (key) => moves.settle(ledger, key, answer(randomUUID())),
      lose: (key) => moves.settle(ledger, key, UNKNOWN),
      cancel: (key) => moves.requestCancel(ledger, key),
      clear: (key) => moves.clearUnknown(ledger, key).catch(({ code }) => expect(code).toBe('conflict')),
    };
    const property = fc.asyncProperty(
      fc.array(fc.constantFrom(...Object.keys(steps)), { minLength: 5, maxLength: 7 }),
      async (names) => {
        const key = await laptop.start();
        let before = (await laptop.read(key)).body;
        for (const name of names) {
          await steps[name](key);
          const after = (await laptop.read(key)).body;
          if (isFinal(before.state) || after.updated_at === before.updated_at) expect(after).toEqual(before);
          else expect(after.updated_at > before.updated_at).toBe(true);
          before = after;
        }
      },
    );
    await fc.assert(property, { seed: 9, numRuns: 15 });
  });

  it('expires uploads after a day, then results and events, and still knows the id', async () => {
    const { ledger, laptop } = await open();
    const { artifact_id } = (await laptop.upload('notes')).body;
    const body = submission();
    const key = await laptop.start(body);
    await moves.settle(ledger, key, answer('kept'));
    skip(DAY + 1);
    await expire(ledger);
    expect((await laptop.send('GET', `/v1/artifacts/${artifact_id}`)).status).toBe(404);
    expect((await laptop.read(key)).body.result.text).toBe('kept');
    skip(6 * DAY);
    await expire(ledger);
    const expired = { state: 'completed', result: null, error: { code: 'result_expired' } };
    expect(await laptop.submit(body)).toMatchObject({ status: 200, body: expired });
    const gap = await laptop.send('GET', '/v1/events?after=1');
    expect(gap).toMatchObject({
      status: 410,
      body: { error: { code: 'retention_gap', details: { resume_after: 2 } } },
    });
    expect(await readEvents(ledger, 'laptop', 2)).toEqual([]);
    expect(await ledger.db.selectFrom('payloads').select('label').execute()).toEqual([{ label: 'key check' }]);
  });

  it('fails work whose attachment or prompt has expired, without calling Hermes', async () => {
    const { ledger, laptop } = await open();
    const { artifact_id } = (await laptop.upload('notes')).body;
    skip(DAY / 2);
    const attached = await laptop.start(submission('x', { artifact_ids: [artifact_id] }));
    const plain = await laptop.start();
    for (const [key, code] of [
      [attached, 'artifact_expired'],
      [plain, 'payload_expired'],
    ]) {
      skip(DAY / 2 + 1);
      await new Attempt(ledger, undefined, await readOperation(ledger.db, key), undefined).send();
      expect((await laptop.read(key)).body).toMatchObject({ state: 'failed', error: { code } });
    }
  });

  it('rotates its key, and refuses a wrong one without changing anything', async () => {
    const { bridge, ledger, laptop, dump } = await open();
    const key = await laptop.start();
    await moves.settle(ledger, key, answer('still here'));
    const file = brokerKeyFile(bridge);
    const oldKey = readFileSync(file, 'utf8');
    const { key_id, payloads } = await rotateKey(ledger);
    expect([payloads, await keysInUse(ledger.db)]).toEqual([3, [key_id]]);
    const newKey = readFileSync(file, 'utf8').replace(oldKey, '');

    const stored = () => ledger.db.selectFrom('payloads').selectAll().orderBy('label').execute();
    const before = await stored();
    writeFileSync(file, oldKey);
    await expect(Ledger.open(bridge)).rejects.toThrow(`encrypted with key ${key_id}, which is not in ${file}`);
    expect(await laptop.read(key)).toMatchObject(refused(503, 'ledger_unavailable'));
    expect(await stored()).toEqual(before);
    writeFileSync(file, newKey);
    expect((await laptop.read(key)).body.result.text).toBe('still here');
    expect([holds(dump(), key.id), holds(dump(), newKey.trim())]).toEqual([true, false]);
  });
});

function refused(status: number, code: string) {
  return { status, body: { error: { code } } };
}

function deviceOf(app, device: string, token: string) {
  async function send(method, path, sent = undefined, extra = {}) {
    const body = typeof sent === 'string' || Buffer.isBuffer(sent) ? sent : JSON.stringify(sent);
    const response = await app.request(path, { method, body, headers: { authorization: `Bearer ${token}`, ...extra } });
    const headers = Object.fromEntries(response.headers);
    const text = await response.text();
    return {
      status: response.status,
      headers,
      body: headers['content-type'].includes('json') ? JSON.parse(text) : text,
    };
  }
  return {
    send,
    submit: (body) => send('POST', '/v1/operations', body),
    read: ({ id }) => send('GET', `/v1/operations/${id}`),
    start: async (body = submission()) => ({
      device,
      id: (await send('POST', '/v1/operations', body)).body.operation_id,
    }),
    upload(bytes, headers = {}) {
      const digest = createHash('sha256').update(bytes).digest('hex');
      return send('POST', '/v1/artifacts', bytes, {
        'content-type': 'text/plain',
        'x-content-sha256': digest,
        ...headers,
      });
    },
  };
}
