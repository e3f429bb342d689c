import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { steadyMs } from '../../../../src/core/base/clock.js';
import { locateHome } from '../../../../src/core/base/home.js';
import { probeSandbox } from '../../../../src/core/os/sandbox/probe.js';
import { installCommand, remedyFor } from '../../../../src/core/os/sandbox/remedies.js';
import { describeNeeding } from '../../../support/needs.js';
import { scratch } from '../../../support/scratch.js';
import { NEEDS, newOwner, USERS } from './support.js';

async function withProgram(name, script) {
  const owner = await newOwner(USERS[0], { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
  owner.env.PATH = `${owner.home}/bin:${owner.env.PATH}`;
  return owner;
}

describeNeeding(NEEDS, 'the probe', () => {
  it.each(USERS)('starts the sandbox as $who, and leaves nothing behind', async (user) => {
    const owner = await newOwner(user);
    expect(await owner.probe()).toMatchObject({ works: true, support: { bwrap: expect.stringMatching(/bwrap$/) } });
    expect(readdirSync(join(owner.bridgeHome, 'state'))).toEqual([]);
  });

  it('does without overlays where they fail', async () => {
    const script = `grep -qa -e --overlay /proc/self/fd/4 && exit 1; exec ${which.sync('bwrap')} "$@"`;
    expect(await (await withProgram('bwrap', script)).probe()).toMatchObject({ support: { overlays: false } });
  });

  it('takes an earlier result in the place of a trial, until that is five minutes old', async () => {
    const home = locateHome(scratch());
    const first = await probeSandbox(home);
    const aged = (minutes) => ({ ...first, tried: { ...first.tried, atMs: steadyMs() - minutes * 60_000 } });
    const recent = aged(4);
    expect(await probeSandbox(home, recent)).toBe(recent);
    expect((await probeSandbox(home, aged(5))).tried.atMs).toBeGreaterThan(first.tried.atMs);
  });

  it('says that bubblewrap is missing, or why it fails', async () => {
    const owner = await withProgram('bwrap', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
    expect(await owner.probe()).toMatchObject({
      works: false,
      problem: 'The sandbox does not start: bwrap: setting up uid map: Permission denied',
    });
    owner.env.PATH = owner.home;
    expect(await owner.probe()).toMatchObject({ works: false, problem: 'bubblewrap is not installed.' });
  });

  // A stand-in for systemd-run, which answers the probe as a control group with that limit would.
  it.each([
    ['8589934592', true],
    ['max', false],
  ])('uses a scope whose memory.max reads %s: %s', async (limit, holds) => {
    const script = `echo "$@" >"$0.log"; while [ "$1" != -- ]; do shift; done; shift
      [ "$1" = /bin/sh ] && exec echo ${limit}; exec "$@"`;
    const owner = await withProgram('systemd-run', script);
    const sandbox = await owner.describe();
    expect((await owner.run(sandbox, 'echo ran')).stdout).toBe('ran\n');
    expect((await owner.call('describeCaps', sandbox))[1]).toMatchObject({ cap: 'memory', holds });
    const log = readFileSync(join(owner.home, 'bin/systemd-run.log'), 'utf8');
    expect(/--scope .*MemoryMax=8589934592 .*TasksMax=2048 -- \S*bwrap/.test(log)).toBe(holds);
  });
});

describe('the remedy', () => {
  const machine = (settings = {}, rest = {}) => ({
    ...{ osRelease: 'ID=linuxmint\nID_LIKE="ubuntu debian"', container: false, ...rest },
    setting: (name) => settings[name] ?? '',
  });
  const APPARMOR = { 'kernel.apparmor_restrict_unprivileged_userns': '1' };

  it.each([
    ['loopback: Failed RTM_NEWADDR: Operation not permitted', machine(APPARMOR), 'sudo apparmor_parser -r'],
    ['No permissions to create new namespace', machine(APPARMOR, { container: true }), 'seccomp=unconfined'],
    ['Creating new namespace failed', machine({ 'user.max_user_namespaces': '0' }), 'max_user_namespaces=15000'],
    ['Creating new namespace failed', machine(), 'WSL2'],
    ['Unknown option --args', machine(APPARMOR), 'sudo apt-get install bubblewrap'],
  ])('for "%s" fits the machine', (complaint, facts, remedy) => {
    expect(remedyFor(complaint, '/usr/bin/bwrap', facts)).toContain(remedy);
  });

  it("names the system's own installer", () => {
    expect(installCommand(machine({}, { osRelease: 'ID=fedora' }))).toBe('Run: sudo dnf install bubblewrap');
    expect(installCommand(machine({}, { osRelease: '' }))).toBe("Install your system's bubblewrap package.");
  });
});
