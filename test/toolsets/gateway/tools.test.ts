// The tools, their daemon and a broker, with a fake Hermes that answers at once.
import { randomUUID } from 'node:crypto';
import { linkSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { replyToCall } from '../../../src/mcp/call.js';
import { tools } from '../../../src/toolsets/gateway/tools/toolset.js';
import { askDaemon, gatewayCommand } from '../../support/gateway.js';
import { scratch } from '../../support/scratch.js';
import {
  codexMeta,
  dumpSqlite,
  fakeHermes,
  holds,
  joinedLaptop,
  killDaemon,
  runningBroker,
  runningServer,
  stopDaemon,
  task,
} from './support.js';

describe('the gateway tools', () => {
  let hermes, server, home, bridge, view, files;

  const sentToHermes = (prompt) => hermes.runs.filter((run) => run.prompt === prompt).length;
  const waitFor = ({ operation_id }) => view('gateway_wait', { operation_id, timeout: 60 });

  beforeAll(async () => {
    hermes = await fakeHermes({ autoComplete: (run) => `re: ${run.prompt}` });
    server = await runningServer(hermes);
    files = scratch({
      'notes.txt': '\uFEFFпривет\r\n',
      '.env': 'KEY=1',
      empty: '',
      big: 'x'.repeat(101),
      twin: 'x',
      blob: Uint8Array.of(255),
    });
    const client = { upload_roots: [files], max_upload_bytes: 100, max_pending: 3 };
    ({ home, bridge, view } = await joinedLaptop(server.pairing, { client }));
  });

  it('start a private daemon, and run a repeated request once', async () => {
    expect(await askDaemon(home, 'status')).toBeUndefined();
    const args = task('PROMPT-HERON');
    const [first, again] = await Promise.all([
      bridge.call('gateway_submit', args),
      bridge.call('gateway_submit', args),
    ]);
    expect(first).toMatchObject({
      state: 'completed',
      result: { text: 're: PROMPT-HERON' },
      submission_state: 'acknowledged',
    });
    expect([again.operation_id, sentToHermes('PROMPT-HERON')]).toEqual([first.operation_id, 1]);
    expect((await bridge.refusal('gateway_submit', { ...args, prompt: 'other' })).code).toBe('conflict');
    const mode = (name) => statSync(join(home, 'state/gateway', name)).mode & 0o777;
    expect(['.', 'client.sock', 'pairing', 'client.keys'].map(mode)).toEqual([0o700, 0o600, 0o600, 0o600]);
    const inbox = dumpSqlite(home, 'gateway/inbox.sqlite3');
    expect([holds(inbox, first.operation_id), holds(inbox, 'HERON')]).toEqual([true, false]);
  });

  it('refuse bad arguments before storing anything', async () => {
    const listed = () => bridge.call('gateway_list');
    const before = await listed();
    const disagreeing = { ...codexMeta(), 'x-codex-turn-metadata': { thread_id: randomUUID() } };
    const cases = [
      [task('x', { wait_seconds: 61 }), 'invalid_argument'],
      [task(' '), 'invalid_argument'],
      [{ prompt: 'x' }, 'invalid_argument'],
      [task('x', { conversation: 'c'.repeat(129) }), 'invalid_argument'],
      [task('é'.repeat(131_073)), 'limit_exceeded'],
      [task('x', { artifact_ids: [randomUUID()] }), 'not_found'],
      [task('x'), 'invalid_argument', { threadId: 'not a UUID' }],
      [task('x'), 'invalid_argument', disagreeing],
    ];
    for (const [args, code, meta] of cases)
      expect((await bridge.refusal('gateway_submit', args, meta)).code).toBe(code);
    expect(await listed()).toEqual(before);
  });

  it('give each Codex thread and each remote client its own operations', async () => {
    const meta = codexMeta();
    const submit = (as) => bridge.call('gateway_submit', { prompt: 'in a thread', wait_seconds: 60 }, as);
    const [first, retry, second] = [await submit(meta), await submit(meta), await submit(codexMeta(meta.threadId))];
    expect([retry.operation_id, second.flow_id, sentToHermes('in a thread')]).toEqual([
      first.operation_id,
      first.flow_id,
      2,
    ]);
    expect((await bridge.call('gateway_list', {}, meta)).operations).toHaveLength(2);
    const asked = { operation_id: first.operation_id };
    for (const tool of ['gateway_get', 'gateway_wait', 'gateway_cancel']) {
      for (const other of [undefined, codexMeta()])
        expect((await bridge.refusal(tool, asked, other)).code).toBe('not_found');
    }
    const remote = { bridge: new Bridge(locateHome(home)).forClient('phone'), tools, caller: 'test' };
    expect((await replyToCall('gateway_list', {}, remote)).structuredContent).toEqual({ operations: [] });
    expect((await replyToCall('gateway_get', asked, { ...remote, meta })).structuredContent.error.code).toBe(
      'not_found',
    );
  });

  it('page a long result', async () => {
    const first = await bridge.call('gateway_submit', task('😀'.repeat(12_000), { conversation: 'chatty' }));
    expect(first.result).toMatchObject({ total_chars: 12_004, next_offset: 12_000 });
    const rest = await bridge.call('gateway_get', { operation_id: first.operation_id, offset: 12_000 });
    expect(rest.result).toMatchObject({ text: '😀😀😀😀', next_offset: null });
  });

  it('shorten a page that JSON would spell out past the size of a reply', async () => {
    const prompt = `x${'\u0001'.repeat(9000)}x`;
    const first = await bridge.reply('gateway_submit', task(prompt));
    expect(first.content[0].text.length).toBeLessThan(40_000);
    const { operation_id, result } = first.structuredContent;
    const rest = await bridge.call('gateway_get', { operation_id, offset: result.next_offset });
    expect([result.text + rest.result.text, rest.result.next_offset]).toEqual([`re: ${prompt}`, null]);
  });

  it('upload and attach a file, under the path policy', async () => {
    symlinkSync(join(files, 'notes.txt'), join(files, 'link'));
    linkSync(join(files, 'twin'), join(files, 'twin2'));
    const refusals = {
      '.env': 'policy_denied',
      link: 'policy_denied',
      twin: 'policy_denied',
      '.': 'policy_denied',
      '../outside': 'policy_denied',
      missing: 'not_found',
      empty: 'invalid_argument',
      big: 'limit_exceeded',
    };
    for (const [name, code] of Object.entries(refusals)) {
      expect((await bridge.refusal('gateway_upload_artifact', { path: `${files}/${name}` })).code, name).toBe(code);
    }
    const upload = async (name) => [
      (await bridge.call('gateway_upload_artifact', { path: join(files, name) })).artifact_id,
    ];
    const notes = await upload('notes.txt');
    expect((await view('gateway_submit', task('read', { artifact_ids: notes }))).result.text).toContain(
      ']\nпривет\r\n',
    );
    const binary = await view('gateway_submit', task('read', { artifact_ids: await upload('blob') }));
    expect(binary).toMatchObject({
      state: 'failed',
      submission_state: 'rejected',
      error: { code: 'unsupported_artifact' },
    });
    const saved = join(scratch(), 'copy');
    await gatewayCommand(home, ['download', notes[0], saved]);
    expect(readFileSync(saved)).toEqual(readFileSync(join(files, 'notes.txt')));
  });

  it('store work while offline, through a crash, and send it when the broker is back', async () => {
    await server.broker.kill();
    await expect.poll(async () => (await askDaemon(home, 'status')).online).toBe(false);
    const offline = (prompt) => view('gateway_submit', task(prompt, { wait_seconds: 0, conversation: 'on a train' }));
    const [first, withdrawn, last] = [await offline('first'), await offline('withdrawn'), await offline('last')];
    expect(first).toMatchObject({
      state: 'queued',
      submission_state: 'pending',
      next: expect.stringContaining('It is stored'),
    });
    expect((await offline('one too many')).error.code).toBe('busy');
    expect((await view('gateway_cancel', { operation_id: withdrawn.operation_id })).state).toBe('canceled');
    await killDaemon(home);

    const keys = join(home, 'state/gateway/client.keys');
    const rightKey = readFileSync(keys);
    writeFileSync(keys, 'ab'.repeat(32));
    expect((await bridge.refusal('gateway_list')).message).toContain(`which is not in ${keys}`);
    writeFileSync(keys, rightKey);

    server.broker = await runningBroker(server.home);
    expect((await waitFor(last)).result.text).toBe('re: last');
    expect(hermes.runs.at(-1).history.map(({ content }) => content)).toEqual(['first', 're: first']);
    expect(sentToHermes('withdrawn')).toBe(0);
  });

  it('catch up across a gap in the events', async () => {
    const held = hermes.holdNextReply();
    const sent = await view('gateway_submit', task('while asleep', { wait_seconds: 0 }));
    await held.reached;
    await expect
      .poll(async () => (await view('gateway_wait', { operation_id: sent.operation_id, timeout: 0 })).state)
      .toBe('running');
    await stopDaemon(home);
    held.release();
    const ledger = new Sqlite(join(server.home, 'state/gateway/ledger.sqlite3'));
    const stored = () => ledger.prepare('SELECT state, receipt FROM operations WHERE id = ?').get(sent.operation_id);
    await expect.poll(stored).toMatchObject({ state: 'completed' });
    // What a week does.
    ledger.exec('UPDATE devices SET expired_through = last_event; DELETE FROM events');
    expect((await waitFor(sent)).result.text).toBe('re: while asleep');
    await expect.poll(stored).toMatchObject({ receipt: 'delivered' });
    ledger.close();
    expect((await view('gateway_submit', task('awake'))).state).toBe('completed');
  });
});
