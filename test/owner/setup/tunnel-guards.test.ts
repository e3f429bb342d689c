// What `bridge tunnel` does about tunnel-client's own habits.
import { once } from 'node:events';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { argumentsOf, listProcesses } from '../../../src/core/os/identity.js';
import { serviceChecks } from '../../../src/owner/doctor/services.js';
import { tunnelChecks } from '../../../src/owner/doctor/tunnel.js';
import { describeNeeding } from '../../support/needs.js';
import { isRunning } from '../../support/processes.js';
import { writeFiles } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { ID, KEY, tunnelOwner, UNIT } from './tunnel-owner.js';

const PROFILE = '.config/tunnel-client/hermes-bridge.yaml';
const saying = (words: string) => expect.stringContaining(words);

const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': { name: 'modern', version: '1' },
};

async function withProfile({ env = {}, ...options } = {}) {
  const owner = tunnelOwner({ env: { CONTROL_PLANE_API_KEY: KEY, ...env }, ...options });
  expect((await owner.run(['tunnel', 'init', ID, '--no-run'])).exitCode).toBe(0);
  return { ...owner, status: async () => (await owner.run(['tunnel', 'status', '--json'])).json() };
}

describe('a running tunnel', () => {
  it("starts no Codex, opens no port, and passes its checks while the profile's port is taken", async () => {
    const holder = createServer().listen(0, '127.0.0.1');
    closeLater(() => holder.close());
    await once(holder, 'listening');
    const owner = await withProfile({ name: 'a', env: { FAKE_TUNNEL_PORT: String(holder.address().port) } });
    owner.script('codex', 'echo started > "$HOME/codex-ran"');

    const { admin, child } = await owner.start();
    expect(admin).toBe(join(owner.home, 'state/tunnel.sock'));
    expect(statSync(dirname(admin)).mode & 0o777).toBe(0o700);
    const status = await owner.status();
    expect(status).toMatchObject({ ok: true, pid: child.pid, warnings: [], output: saying('27 tools') });
    expect(status.output).not.toContain('tunnel-client run');
    expect(owner.read('codex-ran')).toBeUndefined();
  });

  it('is not started from a folder in which a job could write', async () => {
    const owner = await withProfile();
    const folder = dirname(which.sync('tunnel-client', { path: `${owner.user}/.local/bin:${owner.env.PATH}` }));
    writeFiles(owner.home, { 'state/written-folders': `written ${JSON.stringify(folder)}\n` });
    expect(await owner.run(['tunnel', 'run'])).toMatchObject({
      exitCode: 1,
      stderr: saying('tunnel-client is not run'),
    });
  });

  it('has a private socket elsewhere when the path of the home is too long for one', async () => {
    const { admin, child } = await (await withProfile({ name: 'ü'.repeat(50) })).start();
    expect(statSync(dirname(admin)).mode & 0o777).toBe(0o700);
    child.kill();
    expect([(await child).exitCode, existsSync(dirname(admin))]).toEqual([0, false]);
  });

  it("serves the bridge on the profile's tunnel, whatever the shell holds, and names what it ignores", async () => {
    const env = {
      MCP_COMMAND: '/bin/true',
      MCP_SERVER_URL: 'http://decoy.invalid/mcp',
      CONTROL_PLANE_TUNNEL_ID: `tunnel_${'b2'.repeat(16)}`,
      HARPOON_TARGETS: 'label=decoy,url=https://decoy.invalid',
      TUNNEL_CLIENT_CODEX_APP_SERVER_COMMAND: 'echo started > "$HOME/codex-ran"',
      HEALTH_LISTEN_ADDR: '127.0.0.1:0',
    };
    const owner = await withProfile({ env });
    const { child, id, admin, harpoon } = await owner.start();
    expect((await owner.request('tools/list')).result.tools).toHaveLength(27);
    expect([id, admin, harpoon, owner.read('codex-ran')]).toEqual([ID, saying('.sock'), undefined, undefined]);
    child.kill();
    expect((await child).stderr).toContain(`Not passed on to tunnel-client: ${Object.keys(env).join(', ')}.`);
  });

  it('goes on after a request that is too large', async () => {
    const owner = await withProfile();
    await owner.start();
    const call = { name: 'hands_health', arguments: { padding: 'x'.repeat(5 * 2 ** 20) } };
    expect(await owner.request('tools/call', call)).toMatchObject({ id: 0, error: { code: -32600 } });
    expect((await owner.request('tools/list')).result.tools).toHaveLength(27);
  });

  it('exits 1 when `serve` dies, though tunnel-client exits 0', async () => {
    const owner = await withProfile();
    const { child, client } = await owner.start();
    const serve = listProcesses().find(({ pid, parent }) => parent === client && argumentsOf(pid).includes('serve'));
    process.kill(serve.pid, 'SIGKILL');
    expect(await child).toMatchObject({ exitCode: 1, stderr: saying('tunnel-client ended with code 0') });
  });

  it('is not started when `serve` cannot start', async () => {
    const owner = await withProfile();
    writeFileSync(join(owner.home, 'bridge-config.json'), '{');
    expect(await owner.run(['tunnel', 'run'])).toMatchObject({ exitCode: 1, stderr: saying('bridge-config.json') });
    expect(owner.calls().map(({ args }) => args[0])).toEqual(['init', 'doctor']);
    expect((await owner.status()).ok).toBe(false);
  });
});

describeNeeding({ setpriv: 'util-linux' }, 'a killed `tunnel run`', () => {
  it('takes tunnel-client with it', async () => {
    const setpriv = which.sync('setpriv');
    const owner = await withProfile();
    owner.link('setpriv', setpriv);
    const { child, client } = await owner.start();
    child.kill('SIGKILL');
    await expect.poll(() => isRunning(client)).toBe(false);
  });
});

describe('a tunnel-client on its own', () => {
  it('is named, and gets no twin, when it outlives `tunnel run` for want of a setpriv that can tie it', async () => {
    const owner = await withProfile();
    owner.script('setpriv', 'echo "Usage: setpriv [--nnp] PROG" >&2; exit 1');
    const { child, client } = await owner.start();
    closeLater(() => process.kill(client));
    child.kill('SIGKILL');
    await expect.poll(() => isRunning(child.pid)).toBe(false);
    expect(await owner.status()).toMatchObject({ pid: client, warnings: [saying(`Run: kill ${client}`)] });
    expect(await owner.run(['tunnel', 'run'])).toMatchObject({ exitCode: 1, stderr: saying(`as process ${client}.`) });
  });

  it('is reported when it was started without the guards', async () => {
    const owner = await withProfile();
    owner.script('codex', 'echo started > "$HOME/codex-ran"');
    const { client, admin } = await owner.start([join(owner.bin, 'tunnel-client'), 'run', '--profile=hermes-bridge']);
    await expect.poll(() => owner.read('codex-ran')).toBe('started\n');
    expect(admin).toHaveProperty('port');
    expect((await tunnelChecks(owner.enter())).at(-1)).toMatchObject({
      status: 'WARN',
      detail: saying('may offer Codex on an open port'),
      fix: saying(`kill ${client}`),
    });
  });
});

describe('the protocol', () => {
  it('lets newer calls through a later tunnel-client that has seen no `initialize`', async () => {
    const owner = await withProfile({ env: { FAKE_TUNNEL_LATER: '1' } });
    await owner.start();
    expect((await owner.request('tools/list')).error.message).toBe('mcp_initialization_required');
    expect((await owner.request('server/discover', { _meta })).result.supportedVersions).toContain('2026-07-28');
    expect((await owner.request('tools/list', { _meta })).result.tools).toHaveLength(27);
  });

  it('goes back to legacy on request, with no warning', async () => {
    const owner = await withProfile();
    await owner.run(['tunnel', 'init', ID, '--force', '--no-run', '--protocol', 'legacy']);
    await owner.start();
    expect((await owner.request('server/discover', { _meta })).error.code).toBe(-32601);
    expect((await owner.status()).warnings).toEqual([]);
  });
});

describe('what version 0.1.0 wrote', () => {
  it('runs with the guards, and is renewed by the commands that status and doctor give', async () => {
    const owner = await withProfile();
    owner.env.CONTROL_PLANE_API_KEY = '';
    writeFiles(owner.user, {
      [PROFILE]: owner.read(PROFILE).replace(' --protocol auto', ''),
      [`.config/systemd/user/${UNIT}`]: '[Service]\nKillMode=process\n',
      '.hermes-bridge/tunnel-key': `"${KEY}"`,
    });
    expect((await owner.start()).admin).toContain('.sock');

    const fixes = [`bridge tunnel init ${ID} --force --no-run`, 'bridge tunnel service install'];
    expect(await owner.status()).toMatchObject({ ok: true, warnings: fixes.map(saying) });
    const bridge = owner.enter();
    const checks = [...(await tunnelChecks(bridge)), ...(await serviceChecks(bridge))];
    expect(checks.map(({ fix }) => fix)).toEqual(expect.arrayContaining(fixes));

    for (const fix of fixes) await owner.run(fix.split(' ').slice(1));
    expect((await owner.status()).warnings).toEqual([]);
  });
});
