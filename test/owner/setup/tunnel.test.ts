import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { identify } from '../../../src/core/os/identity.js';
import { serviceChecks } from '../../../src/owner/doctor/services.js';
import { tunnelChecks } from '../../../src/owner/doctor/tunnel.js';
import { keyStatus, readKey, saveKey } from '../../../src/owner/setup/tunnel/key.js';
import { initTunnel } from '../../../src/owner/setup/tunnel/profile.js';
import { defineTunnelService, runTunnel } from '../../../src/owner/setup/tunnel/tunnel.js';
import { LAUNCHER } from '../../support/cli.js';
import { isRunning, query } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { named, newOwner } from './owner.js';
import { ID, KEY, tunnelOwner, UNIT } from './tunnel-owner.js';

const saying = (words: string) => expect.stringContaining(words);

describe('bridge tunnel, from a home with spaces and quotes', () => {
  it('serves calls, keeps its key from the agent, caps waits, and spares a job when it stops', async () => {
    const workspace = scratch();
    const owner = tunnelOwner({ config: { codex: { workspaces: [{ path: workspace }] } } });
    // An agent that shows its environment, and works until it is told to end.
    const waitForEnd = `setInterval(() => fs.existsSync('end') && process.exit(), 50); setTimeout(process.exit, 2e5)`;
    owner.script('codex', `env > environment; exec node -e "${waitForEnd}"`);
    closeLater(() => writeFileSync(join(workspace, 'end'), ''));
    await owner.run(['tunnel', 'key-set'], { input: `${KEY}\r\n` });

    const { child: tunnel } = await owner.start([LAUNCHER, 'tunnel', 'init', ID]);
    expect(owner.calls().map(({ args, key, notifies }) => [args[0], key, notifies])).toEqual(
      ['init', 'doctor', 'run'].map((verb) => [verb, KEY, 'true']),
    );
    expect(JSON.stringify(owner.calls().map(({ args }) => args))).not.toContain(KEY);
    expect(owner.calls()[0].args.at(-1)).toContain(' serve --tunnel --max-wait 10 ');

    const bridge = owner.enter();
    expect(await tunnelChecks(bridge)).toMatchObject([
      { status: 'WARN', detail: 'Running. It has never served a call.' },
      { status: 'PASS', detail: 'Handshake done, 27 tools' },
    ]);
    await expect(runTunnel(bridge.home, KEY)).rejects.toThrow('running already');

    await owner.request('tools/call', { name: 'codex_submit_task', arguments: { prompt: 'x', workspace } });
    const seen = () =>
      existsSync(join(workspace, 'environment')) ? readFileSync(join(workspace, 'environment'), 'utf8') : '';
    await expect.poll(seen).toContain('CODEX_HOME=');
    const supervisor = Number.parseInt(query(owner.home, 'SELECT supervisor FROM jobs')[0].supervisor, 10);
    expect(seen() + readFileSync(`/proc/${supervisor}/environ`, 'utf8')).not.toContain(KEY);
    expect((await tunnelChecks(bridge))[0]).toMatchObject({ status: 'PASS', detail: saying('last served a call at') });

    // With KillMode=process, this is all that systemd sends.
    tunnel.kill('SIGTERM');
    expect((await tunnel).exitCode).toBe(0);
    expect([isRunning(owner.calls()[2].pid), isRunning(supervisor)]).toEqual([false, true]);
    expect((await tunnelChecks(bridge))[0]).toMatchObject({ status: 'WARN', fix: 'bridge tunnel run' });
    writeFileSync(join(workspace, 'end'), '');
    await expect.poll(() => isRunning(supervisor)).toBe(false);
  });

  it("does not run when tunnel-client's checks fail, and does not repeat the key", async () => {
    const owner = tunnelOwner();
    Object.assign(owner.env, { CONTROL_PLANE_API_KEY: KEY, LOG_LEVEL: 'loud' });
    const { exitCode, stderr } = await owner.run(['tunnel', 'init', ID]);
    expect([exitCode, stderr]).toEqual([1, saying('config_validation, with key [REDACTED]')]);
    expect(owner.calls().map(({ args }) => args[0])).toEqual(['init', 'doctor']);
    expect((await owner.run(['tunnel', 'status', '--json'])).json()).toMatchObject({ ok: false, last_call: null });
  });

  it('says what is missing, one thing at a time', async () => {
    const { home } = newOwner().enter();
    await expect(initTunnel(home, ID, KEY)).rejects.toThrow('tunnel-client was not found');
    const other = tunnelOwner().enter().home;
    expect(() => defineTunnelService(other)).toThrow('not set up');
    await expect(initTunnel(other, '--force', KEY)).rejects.toThrow('A tunnel id is');
    await expect(initTunnel(other, `tunnel_${'a'.repeat(129)}`, KEY)).rejects.toThrow('A tunnel id is');
    await initTunnel(other, ID, KEY);
    await expect(initTunnel(other, ID, KEY)).rejects.toThrow('exists already');
    await initTunnel(other, ID, KEY, { force: true });
    expect(() => defineTunnelService(other)).toThrow('No key is saved');
  });

  it('refuses an unknown verb', async () => {
    expect(await newOwner().run(['tunnel', 'begin'])).toMatchObject({ exitCode: 2, stderr: saying('tunnel begin') });
  });

  it('reports a machine without systemd', async () => {
    const bridge = tunnelOwner({ systemd: { running: false } }).enter();
    await initTunnel(bridge.home, ID, KEY);
    expect(await serviceChecks(bridge)).toMatchObject([{ status: 'UNSUPPORTED', fix: saying('/etc/wsl.conf') }]);
  });
});

describe('the key', () => {
  it('is private, is reported when it is not, and goes only for the word REMOVE', async () => {
    const owner = tunnelOwner();
    const { home } = owner.enter();
    const file = join(owner.home, 'tunnel-key');
    saveKey(home, KEY);
    chmodSync(file, 0o644);
    expect(await owner.run(['tunnel', 'key', 'status'])).toMatchObject({ exitCode: 1, stdout: saying('chmod 600') });
    saveKey(home, KEY);
    expect(statSync(file).mode & 0o777).toBe(0o600);

    expect((await owner.run(['tunnel', 'key', 'clear'], { input: 'REMOVE\n' })).exitCode).toBe(1);
    const terminal = owner.terminal(['tunnel', 'key', 'clear']);
    await terminal.waitFor('to confirm');
    terminal.type('REMOVE\r');
    await terminal.exited;
    expect(keyStatus(home).saved).toBe(false);
  });

  it.each(['', 'two words', 'one\ntwo', `"${KEY}`, '""', `KEY=${KEY}`, 'k'.repeat(4097)])(
    'refuses what is no key (%#)',
    (key) => {
      expect(() => saveKey(newOwner().enter().home, key)).toThrow('A key is one word');
    },
  );

  it.each([`"${KEY}"\r\n`, `\ufeff'${KEY}'`])('is saved without its quotes (%#)', async (input) => {
    const owner = newOwner();
    await owner.run(['tunnel', 'key', 'set'], { input });
    expect(owner.read('.hermes-bridge/tunnel-key')).toBe(KEY);
  });

  it('is taken from where hermes-mcp-bridge saved it, and never deleted there', async () => {
    const owner = newOwner({ files: { '.config/hermes-mcp-bridge/openai-runtime-api-key': KEY } });
    const { home } = owner.enter();
    const clear = async () => (await owner.run(['tunnel', 'key', 'clear', '--yes'])).stdout;
    saveKey(home, 'sk-newer');
    expect(await clear()).toMatch(/^Deleted .*tunnel-key\.\n/);
    expect(await clear()).toContain("That file is hermes-mcp-bridge's");
    expect(readKey(home)).toBe(KEY);
  });
});

describe('connect chatgpt', () => {
  it('lists the steps to a script', async () => {
    const { stdout } = await newOwner().run(['connect', 'chatgpt']);
    expect(stdout).toMatch(/^TO DO +Download tunnel-client.*\nTO DO .*bridge tunnel key set\n/);
  });

  it('prints the launch line, with a warning for those who would run tunnel-client themselves', async () => {
    expect(await newOwner().run(['connect', 'chatgpt', '--print'])).toMatchObject({
      stdout: saying(' --protocol auto '),
      stderr: saying('open port'),
    });
  });

  it('asks for the execute bit that a download lacks', async () => {
    const owner = newOwner({ files: { '.local/bin/tunnel-client': '' } });
    expect((await owner.run(['connect', 'chatgpt'])).stdout).toMatch(/^TO DO +Run: chmod \+x /);
  });

  it("asks for a key if its file is blank, and starts no service when tunnel-client's checks fail", async () => {
    const owner = tunnelOwner({ files: { '.hermes-bridge/tunnel-key': '\r\n' } });
    owner.env.LOG_LEVEL = 'loud';
    const terminal = owner.terminal(['connect', 'chatgpt']);
    await terminal.waitFor('OpenAI runtime key');
    terminal.type(`${KEY}\r`);
    await terminal.waitFor('Tunnel id');
    terminal.type(`${ID}\r`);
    expect(await terminal.exited).toBe(1);
    expect(terminal.output()).toContain('FAIL config_validation');
    expect(owner.read(`.config/systemd/user/${UNIT}`)).toBeUndefined();
  });

  it('names a tunnel in a terminal, which --remove does not stop', async () => {
    const owner = newOwner({ files: { '.hermes-bridge/state/tunnel-process': identify(process.pid) } });
    expect((await owner.run(['connect', 'chatgpt', '--remove'])).stdout).toContain(`as process ${process.pid},`);
  });

  it('leads a person to a running service, which uninstall takes away', async () => {
    const owner = tunnelOwner();
    const terminal = owner.terminal(['connect', 'chatgpt']);
    for (const [question, answer] of [
      ['OpenAI runtime key', `${KEY}\r`],
      ['Tunnel id', `${ID}\r`],
      ['as a service', 'y'],
    ]) {
      await terminal.waitFor(question);
      terminal.type(answer);
    }
    expect(await terminal.exited).toBe(0);
    expect(terminal.output()).not.toContain(KEY);
    expect(terminal.output()).toMatch(/^DONE +Start it/m);
    expect(owner.systemd.calls()).toEqual(['--user daemon-reload', `--user enable ${UNIT}`, `--user start ${UNIT}`]);
    const unit = owner.read(`.config/systemd/user/${UNIT}`);
    expect(unit).toContain('"tunnel" "run"');
    expect(unit).not.toContain(KEY);

    expect((await owner.run(['tunnel', 'service', 'logs'])).stdout).toContain(`--unit=${UNIT} --lines=100`);
    expect((await owner.run(['tunnel', 'service-stop', '--json'])).json()).toMatchObject({
      unit: UNIT,
      state: 'inactive',
    });
    expect((await owner.run(['tunnel', 'service', 'status'])).exitCode).toBe(1);
    expect(named(await serviceChecks(owner.enter()), 'Service')).toMatchObject({
      status: 'WARN',
      fix: saying('start'),
    });

    await owner.run(['uninstall', '--yes']);
    expect(owner.systemd.calls()).toContain(`--user disable --now ${UNIT}`);
    const files = [
      `.config/systemd/user/${UNIT}`,
      '.config/tunnel-client/hermes-bridge.yaml',
      '.hermes-bridge/tunnel-key',
    ];
    expect(files.map(owner.read)).toEqual([undefined, undefined, KEY]);
  });
});
