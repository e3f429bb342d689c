import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { locateHome } from '../../../src/core/base/home.js';
import {
  identify,
  inspectProcess,
  isAlive,
  listProcesses,
  pidOf,
  signalProcess,
} from '../../../src/core/os/identity.js';
import { exclusively } from '../../../src/core/os/lock.js';
import { runProgram } from '../../../src/core/os/run.js';
import { startProgram } from '../../../src/core/os/start.js';
import { FAMILY_VARIABLE, terminate, terminateSync } from '../../../src/core/os/terminate.js';
import { bundleForChild } from '../../support/bundle.js';
import { scratch } from '../../support/scratch.js';
import { processIn } from '../jobs/support.js';

function startFamily(file, args, cwd = scratch()) {
  const mark = crypto.randomUUID();
  const env = { PATH: process.env.PATH, [FAMILY_VARIABLE]: mark };
  const child = startProgram({ file, args, env, cwd }, { stdio: 'ignore', detached: true });
  onTestFinished(() => child.kill('SIGKILL'));
  return { root: identify(child.pid), mark, child };
}

describe('process identity', () => {
  it('reads a process whose name holds spaces and brackets', () => {
    const file = join(scratch(), 'a) Z 1 (b');
    symlinkSync(which.sync('sleep'), file);
    const { child } = startFamily(file, ['600']);
    expect(inspectProcess(child.pid)).toMatchObject({ parent: process.pid, group: child.pid, zombie: false });
  });

  it('takes the same pid with another start time or boot for another process', async () => {
    const { root, child } = startFamily('sleep', ['600']);
    const [pid, ticks, boot] = root.split(':');
    for (const other of [`${pid}:${ticks - 1}:${boot}`, `${pid}:${ticks}:another-boot`]) {
      expect(isAlive(other)).toBe(false);
      signalProcess(other, 'SIGKILL');
      await terminate({ root: other, mark: 'another-job' }, 'SIGKILL');
    }
    signalProcess(root, 'SIGTERM');
    await expect.poll(() => child.signalCode).toBe('SIGTERM');
  });

  it('counts a zombie as dead', () => {
    const { root } = startFamily('sleep', ['600']);
    signalProcess(root, 'SIGKILL');
    // Node reaps a child only between turns of its event loop.
    const nap = new Int32Array(new SharedArrayBuffer(4));
    while (!inspectProcess(pidOf(root)).zombie) Atomics.wait(nap, 0, 0, 5);
    expect(isAlive(root)).toBe(false);
  });
});

describe('terminate', () => {
  it('ends children that left the session, lost their parent or dropped the mark, and nobody else', async () => {
    const folder = scratch();
    const sleeper = (name) => `sh -c 'echo $$ > ${name}; exec sleep 600'`;
    const script = `(setsid ${sleeper('orphan')} &); env -u ${FAMILY_VARIABLE} setsid ${sleeper('unmarked')} & wait`;
    const family = startFamily('sh', ['-c', script], folder);
    const neighbour = startFamily('sleep', ['600']);
    const children = await Promise.all(['orphan', 'unmarked'].map((name) => processIn(join(folder, name))));
    // As a supervisor does: a busy machine may need more than one round.
    await expect.poll(() => terminate(family, 'SIGTERM')).toBe(true);
    expect([family.root, ...children, neighbour.root].filter(isAlive)).toEqual([neighbour.root]);
  });

  it.each([
    ['ends', 'that is known to own it', { ownsGroup: true, rest: '' }, false],
    ['ends', 'whose group has a marked member', { rest: 'sleep 600 &' }, false],
    ['spares', 'whose pid may have passed to a stranger', { rest: '' }, true],
  ])('%s an unmarked orphan in the group of an ended root %s', async (_verb, _root, { ownsGroup, rest }, survives) => {
    const folder = scratch();
    const family = startFamily('sh', ['-c', `env -i sh -c 'echo $$ > orphan; exec sleep 600' & ${rest}`], folder);
    const orphan = await processIn(join(folder, 'orphan'));
    onTestFinished(() => signalProcess(orphan, 'SIGKILL'));
    await expect.poll(() => isAlive(family.root)).toBe(false);
    await expect.poll(() => terminate({ ...family, ownsGroup }, 'SIGTERM')).toBe(true);
    expect(isAlive(orphan)).toBe(survives);
  });

  it('leaves nothing of a family that keeps starting children, also when it cannot await', async () => {
    const folder = scratch();
    const script = `trap '' TERM; echo $$ > ready; for _ in $(seq 300); do sleep 600 & sleep 0.004; done; wait`;
    const family = startFamily('sh', ['-c', script], folder);
    onTestFinished(() => terminate(family, 'SIGKILL'));
    await processIn(join(folder, 'ready'));
    terminateSync(family);
    await expect.poll(() => listProcesses().filter(({ group }) => group === family.child.pid)).toEqual([]);
  });

  it('leaves nothing of an unmarked command in a session of its own that keeps starting children', async () => {
    for (let round = 0; round < 5; round++) {
      const folder = scratch();
      const script = 'echo $$ > ready; for _ in $(seq 300); do sleep 600 & sleep 0.001; done; wait';
      const family = startFamily('sh', ['-c', `setsid env -i sh -c '${script}' & wait`], folder);
      const command = Number.parseInt(await processIn(join(folder, 'ready')), 10);
      const left = () => listProcesses().filter(({ group }) => group === command);
      onTestFinished(() => {
        for (const { id } of left()) signalProcess(id, 'SIGKILL');
      });
      await expect.poll(() => terminate(family, 'SIGTERM')).toBe(true);
      expect(left()).toEqual([]);
    }
  });
});

describe('runProgram', () => {
  const bundleCaller = () => bundleForChild(new URL('caller.js', import.meta.url), scratch());

  it('gives a failing exit as a result, without waiting for what the program left behind', async () => {
    const options = { input: 'hi', timeoutMs: 100_000 };
    const { exitCode, stdout } = await runProgram('sh', ['-c', 'sleep 600 & cat; exit 3'], options);
    expect([exitCode, stdout.toString()]).toEqual([3, 'hi']);
  });

  it('ends a program that prints too much or takes too long', async () => {
    await expect(runProgram('yes', [], { timeoutMs: 100_000 })).rejects.toThrow('printed more than');
    await expect(runProgram('sleep', ['600'], { timeoutMs: 100 })).rejects.toThrow('did not finish');
  });

  it('gives the whole of a large binary output, also after a failure', async () => {
    const options = { maxBytes: 2 ** 26, timeoutMs: 100_000 };
    const { exitCode, stdout } = await runProgram('sh', ['-c', `head -c ${2 ** 26} /dev/zero; exit 1`], options);
    expect([exitCode, stdout.length]).toEqual([1, 2 ** 26]);
  });

  it('keeps to its time limit when a process that left the group holds the output open', async () => {
    const cwd = scratch();
    const script = `setsid sh -c 'echo $$ > escaped; exec sleep 600' & until [ -s escaped ]; do sleep 0.01; done`;
    await expect(runProgram('sh', ['-c', script], { cwd, timeoutMs: 3000 })).rejects.toThrow('did not finish');
    signalProcess(await processIn(join(cwd, 'escaped')), 'SIGKILL');
  });

  it('bears with input that is never read, and with a signal', async () => {
    const options = { input: Buffer.alloc(5_000_000), timeoutMs: 100_000 };
    expect((await runProgram('true', [], options)).exitCode).toBe(0);
    expect((await runProgram('sh', ['-c', 'kill -9 $$'], options)).exitCode).toBeNull();
  });

  it('names a program that is missing', async () => {
    await expect(runProgram('no-such-program', [])).rejects.toThrow('no-such-program could not be started (ENOENT).');
  });

  it('names a working folder that is missing', async () => {
    const cwd = join(scratch(), 'gone');
    await expect(runProgram('true', [], { cwd })).rejects.toThrow(`could not be started in ${cwd}, which is missing.`);
  });

  it.each(['SIGINT', 'SIGTERM'])('takes the program and its children along when %s ends the caller', async (signal) => {
    const cwd = scratch();
    const caller = execaNode(await bundleCaller(), ['read -r _; sleep 600 & echo $! > child; wait'], {
      cwd,
      reject: false,
    });
    const child = await processIn(join(cwd, 'child'));
    caller.kill(signal);
    expect((await caller).signal).toBe(signal);
    await expect.poll(() => isAlive(child)).toBe(false);
  });

  it('leaves SIGXFSZ ignored, as Node has it', async () => {
    const { exitCode } = await execaNode(await bundleCaller(), ['read -r _; kill -XFSZ $PPID'], { reject: false });
    expect(exitCode).toBe(0);
  });

  it('fails, and spares the caller, when file descriptors run out', async () => {
    const args = ['--nofile=64', process.execPath, await bundleCaller(), 'true', 'starved'];
    expect((await execa('prlimit', args)).stdout).toBe('sh could not be started (EMFILE).');
  });
});

describe('exclusively', () => {
  it('holds off the same task in the same home until the work is done', async () => {
    const [home, other] = [locateHome(scratch()), locateHome(scratch())];
    await exclusively(home, 'undo', async () => {
      await expect(exclusively(home, 'undo', () => {})).rejects.toThrow('Another undo is running.');
      expect(await exclusively(other, 'undo', () => 'other home')).toBe('other home');
    });
    expect(await exclusively(home, 'undo', () => 'again')).toBe('again');
  });
});
