// What the laptop refuses to connect to, and what a late result does in a Codex that misbehaves.
import { appendFileSync, chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { beforeAll, describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { gatewayChecks } from '../../../src/toolsets/gateway/checks.js';
import { joinBroker } from '../../../src/toolsets/gateway/client/join.js';
import { formatPairing } from '../../../src/toolsets/gateway/common/pairing.js';
import { writeHome } from '../../support/bridge.js';
import { initServer, laptopHome, readPairing } from '../../support/gateway.js';
import { freePort } from '../../support/loopback.js';
import { describeUnless } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { sshdMissing, startSshd } from '../../support/sshd.js';
import { codexMeta, fakeHermes, joinedLaptop, killDaemon, runningBroker, runningServer } from './support.js';

let hermes, server;

beforeAll(async () => {
  hermes = await fakeHermes({ autoComplete: true });
  server = await runningServer(hermes);
});

const laptop = (client = {}) => new Bridge(locateHome(laptopHome(scratch(), client)));

describe('joining', () => {
  it('adds no check to the doctor before it', async () => {
    expect(await gatewayChecks(new Bridge(locateHome(writeHome(scratch()))))).toEqual([]);
  });

  it("stores nothing for a wrong token, or for a certificate that is not the pairing's", async () => {
    const pairing = readPairing(server.pairing);
    const { certificate } = readPairing((await initServer(scratch(), hermes)).pairing);
    const bridge = laptop();
    const join = (changed) => joinBroker(bridge, formatPairing({ ...pairing, ...changed }), {});
    await expect(join({ certificate })).rejects.toThrow('is not one that this laptop trusts');
    await expect(join({ certificate: null })).rejects.toThrow('is not one that this laptop trusts');
    await expect(join({ token: 'x'.repeat(43) })).rejects.toThrow("does not know this device's token");
    const forgotSsh = join({ url: `https://127.0.0.1:${await freePort()}` });
    await expect(forgotSsh).rejects.toMatchObject({ action: expect.stringContaining('--ssh') });
    expect([bridge.config.gateway.client.url, existsSync(bridge.home.state)]).toEqual([undefined, false]);
  });

  it('goes through a TLS proxy, and the broker refuses what did not come over HTTPS', async () => {
    const port = await freePort();
    const behind = await initServer(scratch(), hermes, { args: ['--proxy', '--url', `https://127.0.0.1:${port}`] });
    await runningBroker(behind.home);
    const { cert, private: key } = await generate(undefined, {
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
    });
    const proxy = createServer({ cert, key }, (incoming, response) => {
      const headers = { ...incoming.headers, 'x-forwarded-proto': 'https' };
      const onward = { host: '127.0.0.1', port: behind.port, path: incoming.url, headers };
      incoming.pipe(request(onward, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
    }).listen(port, '127.0.0.1');
    closeLater(() => proxy.close());
    const caFile = join(scratch({ 'ca.pem': `\uFEFF${cert.replace(/\r?\n/g, '\r\n')}` }), 'ca.pem');
    expect(await joinBroker(laptop(), behind.pairing, { caFile })).toMatchObject({
      pinned: null,
      policy: { policy: 'sliding_window' },
    });
    const direct = await fetch(`http://127.0.0.1:${behind.port}/v1/peer-policy`);
    expect([direct.status, (await direct.json()).error.code]).toEqual([400, 'https_required']);
  });
});

describeUnless(sshdMissing, 'the SSH forward', () => {
  it('refuses other forwards and an unknown host key, whatever the SSH settings allow', async () => {
    const sshd = await startSshd(scratch(), server.port);
    closeLater(sshd.stop);
    appendFileSync(
      sshd.configFile,
      `StrictHostKeyChecking no\nHost busy\nLocalForward ${await freePort()} 127.0.0.1:${server.port}\n`,
    );
    const bridge = laptop({ ssh: { config_file: sshd.configFile } });
    await expect(joinBroker(bridge, server.pairing, { ssh: 'busy' })).rejects.toThrow('forward other ports');
    await expect(joinBroker(bridge, server.pairing, { ssh: '-oProxyCommand=x' })).rejects.toThrow('ssh.host must be');
    await joinBroker(bridge, server.pairing, { ssh: 'server' });
    writeFileSync(sshd.knownHosts, '');
    const [ssh] = await gatewayChecks(bridge);
    expect(ssh).toMatchObject({
      name: 'gateway ssh',
      status: 'FAIL',
      detail: expect.stringContaining('Host key verification failed'),
    });
    expect(readFileSync(sshd.knownHosts, 'utf8')).toBe('');
  });
});

/** Stands in for a Codex that takes a pointer and never confirms it. Files beside it steer it, and record its queue. */
const SILENT_CODEX = `#!${process.execPath}
const fs = require('node:fs');
const beside = (name) => __dirname + '/' + name;
const out = process.argv.at(-1);
if (process.argv.includes('--out')) {
  const required = JSON.parse(fs.readFileSync(beside('required')));
  const properties = { threadId: {}, clientUserMessageId: {}, input: {}, queuedSubmission: {} };
  fs.mkdirSync(out + '/v2');
  fs.writeFileSync(out + '/ClientRequest.json', '"thread/queue/add"');
  for (const name of ['Params', 'Response']) {
    fs.writeFileSync(out + '/v2/ThreadQueueAdd' + name + '.json', JSON.stringify({ required, properties }));
  }
} else {
  require('node:readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === 'thread/queue/add') return fs.appendFileSync(beside('added'), params.clientUserMessageId + '\\n');
    if (id) console.log(JSON.stringify({ id, result: { data: JSON.parse(fs.readFileSync(beside('listed'))) } }));
  });
}
`;

describe('late delivery', () => {
  let folder, home, bridge;

  const added = () => readFileSync(join(folder, 'added'), 'utf8');
  async function submitLate() {
    const meta = codexMeta();
    const { operation_id } = await bridge.call('gateway_submit', { prompt: 'late', wait_seconds: 0 }, meta);
    const delivery = async () => (await bridge.call('gateway_list', {}, meta)).operations[0].delivery_state;
    return { operation_id, reaches: (state) => expect.poll(delivery, { interval: 200 }).toBe(state) };
  }

  beforeAll(async () => {
    folder = scratch({ 'codex.cjs': SILENT_CODEX, required: '["threadId"]', added: '', listed: '[]' });
    const binary = join(folder, 'codex.cjs');
    chmodSync(binary, 0o755);
    ({ home, bridge } = await joinedLaptop(server.pairing, {
      client: { native_delivery: true },
      config: { codex: { binary } },
    }));
  });

  it.each([
    ['delivery_outcome_unknown', () => []],
    ['queued', (clientUserMessageId) => [{ id: 'q1', clientUserMessageId }]],
  ])('never repeats an unconfirmed pointer, and ends as %s by what the queue shows', async (state, listed) => {
    const { operation_id, reaches } = await submitLate();
    await expect.poll(added).toContain(operation_id);
    writeFileSync(join(folder, 'listed'), JSON.stringify(listed(operation_id)));
    await killDaemon(home);
    await reaches(state);
    expect(added().split(operation_id)).toHaveLength(2);
  });

  it('sends nothing to a Codex whose schema asks for more', async () => {
    writeFileSync(join(folder, 'required'), '["threadId", "somethingNew"]');
    const { operation_id, reaches } = await submitLate();
    await reaches('unsupported');
    expect(added()).not.toContain(operation_id);
  });
});
