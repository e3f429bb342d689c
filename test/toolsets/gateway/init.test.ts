// Setting up the server. systemd is a fake that runs no unit, so the test runs the unit's command line itself.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { initBroker } from '../../../src/toolsets/gateway/broker/init.js';
import { describeDevices, rotate } from '../../../src/toolsets/gateway/broker/owner.js';
import { changingKeys } from '../../../src/toolsets/gateway/common/files.js';
import { writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { fakeSystemd } from '../../support/fake-systemd.js';
import { wireClient } from '../../support/gateway.js';
import { freePort } from '../../support/loopback.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';

async function newServer() {
  const config = { hermes: { enabled: false }, gateway: { broker: { port: await freePort() } } };
  const home = writeHome(join(scratch(), 'my server'), config);
  const user = scratch();
  const gateway = (systemd, ...args) =>
    runCli(['gateway', ...args, '--home', home, '--json'], {
      env: { HOME: user, PATH: `${systemd.bin}:${process.env.PATH}` },
    });
  return { home, user, gateway, bridge: new Bridge(locateHome(home)) };
}

describe('the broker as a service', () => {
  it('is installed and started by a second init, which keeps the first pairing', async () => {
    const { user, gateway } = await newServer();
    const systemd = fakeSystemd(scratch());
    const { pairing } = (await gateway(systemd, 'init')).json();
    expect(systemd.calls()).toEqual([]);
    expect((await gateway(systemd, 'init', '--service')).json()).toEqual({ device: 'laptop', pairing: null });
    const { unit, file, state } = (await gateway(systemd, 'service', 'status')).json();
    expect(state).toBe('active');
    expect(systemd.calls()).toEqual(['--user daemon-reload', `--user enable ${unit}`, `--user restart ${unit}`]);

    const [, line] = readFileSync(file, 'utf8').match(/^ExecStart=":(.*)"$/m);
    const [command, ...args] = line.split('" "');
    const broker = execa(command, args, { env: { HOME: user }, extendEnv: false, reject: false });
    closeLater(() => broker.kill());
    const status = async () => (await wireClient(pairing).get('/v1/peer-policy')).status;
    await expect.poll(status).toBe(200);
    broker.kill('SIGTERM');
    expect((await broker).exitCode).toBe(0);

    expect((await gateway(systemd, 'service', 'uninstall')).json()).toMatchObject({ installed: false });
  });

  it('is not installed before init, and pairs no device if there is no systemd', async () => {
    const { gateway, bridge } = await newServer();
    const systemd = fakeSystemd(scratch(), { running: false });
    expect((await gateway(systemd, 'service', 'install')).json().error.action).toContain('bridge gateway init');
    expect((await gateway(systemd, 'init', '--service')).json().error.message).toContain('systemd');
    expect(await describeDevices(bridge)).toEqual([]);
  });
});

describe('init', () => {
  it('leaves the settings alone if the database does not answer', async () => {
    const { bridge } = await newServer();
    const before = readFileSync(bridge.home.configFile, 'utf8');
    const databaseUrl = `postgres://tester@/ledger?host=${encodeURIComponent(scratch())}`;
    await expect(initBroker(bridge, { databaseUrl })).rejects.toThrow('PostgreSQL cannot be used');
    expect(readFileSync(bridge.home.configFile, 'utf8')).toBe(before);
  });

  it('lets one command at a time change the keys', async () => {
    const { bridge } = await newServer();
    await initBroker(bridge, {});
    await changingKeys(bridge.home, async () => {
      await expect(initBroker(bridge, {})).rejects.toMatchObject({ code: 'busy' });
      await expect(rotate(bridge)).rejects.toMatchObject({ code: 'busy' });
    });
  });
});
