import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it, vi } from 'vitest';
import which from 'which';
import { locateHome } from '../../../src/core/base/home.js';
import { launchLine } from '../../../src/core/os/launch-line.js';
import { Service } from '../../../src/core/os/service/service.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { newOwner } from './owner.js';

const analyze = which.sync('systemd-analyze', { nothrow: true });

async function installed(owner, home = owner.enter().home) {
  const service = new Service(home, 'tunnel');
  await service.install({ description: '100% a test', launch: launchLine(home, 'tunnel', 'run') });
  return service;
}

/** It only reads the file: no manager is contacted. */
function verify(file: string, env = {}) {
  return execa(analyze, ['verify', '--user', '--man=no', file], {
    env: { HOME: scratch(), XDG_RUNTIME_DIR: scratch(), LANG: 'C.UTF-8', ...env },
    extendEnv: false,
    all: true,
  });
}

describeNeeding({ 'systemd-analyze': 'systemd' }, 'the unit', () => {
  it('is read by systemd as it was meant, whatever the paths hold', async () => {
    const owner = newOwner({ name: `Zoë "Z" O'Neil 100%h $USER ; \\n` });
    owner.env.CODEX_HOME = `${owner.user}/codex`;
    const { file } = await installed(owner);
    expect((await verify(file)).all).toBe('');

    const { stdout: dump } = await verify(file, { SYSTEMD_LOG_LEVEL: 'debug' });
    const escaped = owner.home.replace(/["\\$]/g, '\\$&');
    expect(dump).toContain(`tunnel run --home "${escaped}"`);
    expect(dump).toContain(`Environment: CODEX_HOME=${owner.env.CODEX_HOME}\n`);
    expect(dump).toContain('Description: 100% a test');
    expect(dump).toMatch(/Restart: always\n[\s\S]*KillMode: process\n/);
    expect(readFileSync(file, 'utf8')).toContain('ExecStart=":');
    expect(dump).toContain('OOMPolicy: continue');
  });

  it.each([`O'Neil`, 'say "hi"', 'back\\slash', 'a=b $c 100%'])('starts a Node in a folder named %s', async (name) => {
    const owner = newOwner({ name });
    const command = join(owner.user, 'node');
    symlinkSync(process.execPath, command);
    const service = new Service(owner.enter().home, 'tunnel');
    await service.install({ description: 'a test', launch: { command, args: ['--version'], env: {} } });
    expect((await verify(service.file)).all).toBe('');
    const [, line] = readFileSync(service.file, 'utf8').match(/^ExecStart=":(.*)$/m);
    const [program, ...args] = JSON.parse(`["${line.replaceAll('" "', '","').replaceAll('%%', '%')}]`);
    expect((await execa(program, args)).stdout).toBe(process.version);
  });
});

describe('a service', () => {
  it('belongs to one home', async () => {
    const owner = newOwner();
    const first = await installed(owner);
    const second = await installed(owner, locateHome(scratch()));
    expect(first.unit).not.toBe(second.unit);
    expect(Service.installedFor(second.home)).toEqual([second]);
  });

  it('gets no PATH entry that could lead into a workspace', () => {
    const { home } = newOwner().enter();
    vi.stubEnv('PATH', '.:/app/node_modules/.bin::/opt/tools');
    expect(launchLine(home, 'serve').env.PATH).toBe(`/opt/tools:${dirname(process.execPath)}`);
  });

  it('refuses a path with a line break, which could add a setting', async () => {
    const owner = newOwner({ name: 'a\nExecStartPre=x' });
    await expect(installed(owner)).rejects.toThrow('control character');
    expect(owner.systemd.calls()).toEqual([]);
  });

  it('refuses a Node that neither systemd nor env can start', async () => {
    const launch = { command: `/opt/a='b'/node`, args: [], env: {} };
    const service = new Service(newOwner().enter().home, 'tunnel');
    await expect(service.install({ description: 'a test', launch })).rejects.toThrow('systemd cannot start');
  });

  it('writes nothing where there is no systemd', async () => {
    const owner = newOwner({ systemd: { running: false } });
    await expect(installed(owner)).rejects.toThrow('No systemd user manager');
    expect(Service.installedFor(owner.enter().home)).toEqual([]);
  });
});
