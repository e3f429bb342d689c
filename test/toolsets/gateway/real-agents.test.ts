// The whole chain with nothing faked but the model: Codex, daemon, OpenSSH, TLS, broker and Hermes.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { withAppServer } from '../../../src/toolsets/gateway/client/codex-queue.js';
import { LAUNCHER } from '../../support/bridge.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { gatewayCommand } from '../../support/gateway.js';
import { hermesMissing, startHermes } from '../../support/hermes.js';
import { describeUnless } from '../../support/needs.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater } from '../../support/setups.js';
import { sshdMissing, startSshd } from '../../support/sshd.js';
import { codexMeta, dumpSqlite, holds, joinedLaptop, runningServer, stopDaemon, task } from './support.js';

describeUnless(hermesMissing ?? sshdMissing, 'the gateway with real agents', () => {
  let model, hermes, server, sshd, laptop, codexEnv;

  beforeAll(async () => {
    model = await startScriptedModel();
    closeLater(model.close);
    hermes = await startHermes(scratch(), model.url);
    closeLater(hermes.stop);
    server = await runningServer(hermes, { broker: { flow_limit: 12 } });
    sshd = await startSshd(scratch(), server.port);
    closeLater(sshd.stop);
    const codexFolder = scratch();
    const { CODEX_HOME } = writeCodexConfig(codexFolder, model.url);
    laptop = await joinedLaptop(server.pairing, {
      client: { ssh: { config_file: sshd.configFile }, native_delivery: true, codex_home: CODEX_HOME },
      config: { codex: { binary: CODEX } },
      args: ['--ssh', 'server'],
    });
    const bridge = {
      command: process.execPath,
      args: [LAUNCHER, 'serve', '--home', laptop.home],
      default_tools_approval_mode: 'approve',
      required: true,
      startup_timeout_sec: 60,
      tool_timeout_sec: 90,
    };
    codexEnv = writeCodexConfig(codexFolder, model.url, { config: { mcp_servers: { bridge } } });
  });

  /** Has Codex call one tool, and gives its thread and the result that it got. */
  async function codexCalls(tool, args, resume = []) {
    const line = ['exec', '--json', '--skip-git-repo-check', ...resume, '-'];
    const input = `CALL:${tool} ${JSON.stringify(args)}`;
    const { stdout } = await execa(CODEX, line, { env: codexEnv, extendEnv: false, cwd: codexEnv.HOME, input });
    const events = stdout.split('\n').map((event) => JSON.parse(event));
    const { item } = events.findLast((event) => event.item?.type === 'mcp_tool_call');
    return { thread: events[0].thread_id, view: item.result.structured_content };
  }

  it('passes every check of the doctor, which submits nothing', async () => {
    const { checks } = await gatewayCommand(laptop.home, ['doctor']);
    const names = ['ssh', 'tls', 'broker', 'peer policy', 'daemon', 'delivery'];
    expect(checks).toMatchObject(names.map((name) => ({ name: `gateway ${name}`, status: 'PASS' })));
    expect(model.requests).toEqual([]);
  });

  it("gives Codex Hermes's answer, which only that thread can read", async () => {
    const { thread, view } = await codexCalls('gateway_submit', { prompt: 'SAY:from the server', wait_seconds: 60 });
    expect(view).toMatchObject({
      state: 'completed',
      result: { text: 'from the server' },
      delivery_state: 'inline_returned',
    });
    expect(sshd.log()).toContain('Accepted publickey');
    const asked = { operation_id: view.operation_id };
    expect((await laptop.bridge.call('gateway_get', asked, codexMeta(thread))).state).toBe('completed');
    expect((await laptop.bridge.refusal('gateway_get', asked, codexMeta())).code).toBe('not_found');
    expect(holds(dumpSqlite(server.home, 'gateway/ledger.sqlite3'), thread)).toBe(false);
  });

  it('keeps the history of a conversation of twelve turns', async () => {
    for (let turn = 1; turn <= 12; turn++) {
      const view = await laptop.bridge.call(
        'gateway_submit',
        task(`question ${turn}.\nSAY:answer ${turn}.`, { conversation: 'long' }),
      );
      expect(view.result.text).toBe(`answer ${turn}.`);
    }
    const { messages } = model.requestsWith('question 12.').at(-1).body;
    const earlier = Array.from({ length: 11 }, (_, index) => [`question ${index + 1}.`, `answer ${index + 1}.`]);
    const spoken = messages.filter(({ role }) => role !== 'system').map(({ content }) => content.split('\n')[0]);
    expect(spoken).toEqual([...earlier.flat(), 'question 12.']);
  });

  it('lets the owner answer an approval on the server, and then forgets the command', async () => {
    const victim = join(hermes.workdir, 'victim-badger');
    mkdirSync(victim);
    const waiting = await laptop.bridge.call('gateway_submit', task('RUN:rm -rf victim-badger\nSAY:gone'));
    expect(waiting).toMatchObject({ awaiting_approval: true, next: expect.stringContaining('bridge approvals') });
    const env = { PATH: process.env.PATH, HOME: scratch() };
    const terminal = runOnTerminal(process.execPath, [LAUNCHER, 'approvals', '--home', server.home], { env });
    await terminal.waitFor('approve or deny');
    expect(terminal.output()).toContain('rm -rf victim-badger');
    terminal.type('approve\r');
    await terminal.exited;
    const done = await laptop.bridge.call('gateway_wait', { operation_id: waiting.operation_id, timeout: 60 });
    expect([done.result.text, existsSync(victim)]).toEqual(['gone', false]);
    expect(holds(dumpSqlite(server.home, 'bridge.sqlite3'), 'badger')).toBe(false);
  });

  it("queues one pointer to a late result in the Codex thread, without Hermes's text", async () => {
    const { thread, view } = await codexCalls('gateway_submit', {
      prompt: 'HOLD:late\nSAY:late news',
      wait_seconds: 0,
    });
    await model.reached('late');
    model.release('late');
    const delivery = async () =>
      (await laptop.bridge.call('gateway_list', {}, codexMeta(thread))).operations[0].delivery_state;
    await expect.poll(delivery, { interval: 250 }).toBe('queued');
    await stopDaemon(laptop.home);

    const { result } = await withAppServer(new Bridge(locateHome(laptop.home)), (codex) =>
      codex.request('thread/queue/list', { threadId: thread }),
    );
    const late = await laptop.bridge.call('gateway_get', { operation_id: view.operation_id }, codexMeta(thread));
    expect(late).toMatchObject({ delivery_state: 'queued', result: { text: 'late news' } });
    expect(result.data).toMatchObject([{ id: late.queue_submission_id, clientUserMessageId: view.operation_id }]);
    expect(result.data[0].input[0].text).toContain('gateway_get');
    expect(result.data[0].input[0].text).not.toContain('late news');
  });
});
