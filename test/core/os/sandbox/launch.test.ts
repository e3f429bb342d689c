import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DEFAULT_CAPS } from '../../../../src/core/os/sandbox/caps.js';
import { isSandboxRunning } from '../../../../src/core/os/sandbox/processes.js';
import { listen } from '../../../support/loopback.js';
import { describeNeeding } from '../../../support/needs.js';
import { finish, NEEDS, newOwner, share, USERS } from './support.js';

const MIB = 1024 * 1024;

describeNeeding({ ...NEEDS, curl: 'curl', prlimit: 'util-linux' }, 'a sandbox', () => {
  describe.each(USERS)('as $who', (user) => {
    it('works in the copy, and passes on the streams and the exit code', async () => {
      const owner = await newOwner(user, { 'my project/a': 'old\n' });
      const sandbox = await owner.describe();
      const script =
        'pwd; cat a - >b; git init -q; git add .; git commit -qm x; git log --format=%an; echo no >&2; exit 7';
      expect(await owner.run(sandbox, script, 'typed\n')).toEqual({
        code: 7,
        stdout: `${owner.workspace}\nSandbox\n`,
        stderr: 'no\n',
      });
      expect(readFileSync(join(owner.copy, 'b'), 'utf8')).toBe('old\ntyped\n');
      expect(readdirSync(owner.workspace)).toEqual(['a']);
      expect((await owner.run(sandbox, 'kill -9 $$')).code).toBe(137);
      expect(await finish(owner.start(await owner.call('sandboxLaunch', sandbox, { file: 'nil', args: [] })))).toEqual({
        code: 127,
        stdout: '',
        stderr: 'nil could not be started in the sandbox (ENOENT).\n',
      });
    });

    it('starts a held program only after one byte, and leaves it the rest of the input', async () => {
      const owner = await newOwner(user);
      const sandbox = await owner.describe({ held: true });
      expect(await owner.run(sandbox, 'echo ran', '')).toEqual({ code: 127, stdout: '', stderr: '' });
      expect((await owner.run(sandbox, 'cat', '\ntyped\n')).stdout).toBe('typed\n');
    });

    it('keeps variables and arguments out of the command line, and shows little of /etc', async () => {
      const owner = await newOwner(user);
      const sandbox = await owner.describe({ variables: { SHARED: 'two\nlines' } });
      expect(JSON.stringify(await owner.launch(sandbox, 'echo private'))).not.toMatch(/lines|private/);
      const script = 'echo "$SHARED"; getent passwd $(id -u) | cut -d: -f6; ls -d /etc/shadow /etc/ssh /etc/hosts /sys';
      expect((await owner.run(sandbox, script)).stdout).toBe(`two\nlines\n${owner.home}\n/etc/hosts\n`);
      const writable = 'for d in / /etc /usr /run /dev /dev/shm /tmp /var/tmp; do test -w $d && echo $d; done';
      expect((await owner.run(sandbox, writable)).stdout).toBe('/dev/shm\n/tmp\n/var/tmp\n');
    });

    it('keeps what is written to an overlay for the next run, and covers what is hidden there', async ({ skip }) => {
      const owner = await newOwner(user, { 'my project/a,b:c/old': 'old\n', 'my project/a,b:c/.env': 'key' });
      const big = join(owner.workspace, 'a,b:c');
      const mounts = [{ kind: 'overlay', source: big, target: big }];
      const sandbox = await owner.describe({ mounts, hidden: [join(big, '.env')] });
      if (!sandbox.support.overlays) skip();
      expect((await owner.run(sandbox, 'echo new >>a,b:c/old')).code).toBe(0);
      expect((await owner.run(sandbox, 'cat a,b:c/old a,b:c/.env')).stdout).toBe('old\nnew\n');
      expect(readFileSync(join(big, 'old'), 'utf8')).toBe('old\n');
    });

    it.each([undefined, false])('shares files and folders read-only, with overlays: %s', async (overlays) => {
      const owner = await newOwner(user, { 'data/a': 'a', 'data/private/b': 'b', 'data/c': 'c', one: '1' });
      const at = (name) => join(owner.home, name);
      const mounts = ['data', 'one', 'missing'].map(at).map(share);
      const sandbox = await owner.describe({ mounts, overlays, hidden: [at('data/private'), at('data/c')] });
      const script = 'cd; cat data/a data/private/b data/c one; touch data/new || touch one || touch data/private/x';
      expect(await owner.run(sandbox, script)).toMatchObject({ code: 1, stdout: 'a1' });
      for (const path of [owner.home, owner.root, '/', '/run', '/proc/self']) {
        await expect(owner.launch({ ...sandbox, mounts: [share(path)] }, '')).rejects.toThrow('cannot be shared');
      }
    });

    it('hands on no file that the bridge inherited', async () => {
      const owner = await newOwner(user, { 'left-open': '' });
      const launch = await owner.launch(await owner.describe(), 'ls -l /proc/[0-9]*/fd');
      const args = ['-c', 'exec "$@" 50<"$0"', join(owner.home, 'left-open'), launch.file, ...launch.args];
      const { stdout } = await finish(owner.start({ ...launch, file: '/bin/bash', args }));
      expect(stdout).toContain('/proc/2/fd');
      expect(stdout).not.toContain('left-open');
    });

    it('shows the real workspace under no other name', async () => {
      const owner = await newOwner(user, { 'src/app/.env': 'key', 'src/readme': 'read' });
      const [source, target] = [join(owner.home, 'src'), join(owner.home, 'src/app')];
      const mounts = [
        { kind: 'share', source, target: '/alias' },
        share(source),
        { kind: 'copy', source: owner.copy, target },
      ];
      const sandbox = { ...(await owner.describe()), mounts, cwd: target };
      expect((await owner.run(sandbox, 'cat /alias/readme /alias/app/.env ../readme .env')).stdout).toBe('readread');
    });

    it('mounts and writes nothing through a link that an earlier job planted', async () => {
      const owner = await newOwner(user, { 'victim/keep': '', 'tools/bin/x': '', 'my project/sub/big/x': '' });
      const sandbox = await owner.describe();
      const victim = join(owner.home, 'victim');
      const plant = `rm -r sub ~/.gitconfig; for l in sub ~/tools; do ln -s ${victim} $l; done; ln -s ${victim}/keep ~/.gitconfig`;
      expect((await owner.run(sandbox, plant)).code).toBe(0);

      const big = join(owner.workspace, 'sub/big');
      for (const mount of [
        share(join(owner.home, 'tools/bin')),
        { kind: 'overlay', source: big, target: big },
        { kind: 'share', source: join(owner.copy, 'sub'), target: '/elsewhere' },
      ]) {
        const followUp = { ...sandbox, mounts: [...sandbox.mounts, mount] };
        await expect(owner.launch(followUp, '')).rejects.toThrow('leads through a link');
      }
      await owner.call('writeHomeFile', join(sandbox.folder, 'home'), 'tools/new', 'x');
      await owner.call('carrySettings', sandbox);
      expect(readdirSync(victim)).toEqual(['keep']);
      expect(readFileSync(join(victim, 'keep'), 'utf8')).toBe('');
    });

    it('reaches a new supervisor, and an allowed host', async () => {
      const owner = await newOwner(user);
      const site = await listen((_, response) => response.end('site\n'));
      onTestFinished(site.close);
      const sandbox = await owner.describe();
      const first = await owner.supervise(sandbox, 'first\n');
      const model = 'curl -s 127.0.0.1:13129';
      const script = `${model}; read x; ${model}; curl -s --noproxy '' ${site.url}; curl -sp --noproxy '' ${site.url}`;
      const job = owner.start(await owner.launch(sandbox, script));
      expect(String(await once(job.stdout, 'data'))).toBe('first\n');
      job.stdout.pause();
      first.kill('SIGKILL');
      await once(first, 'exit');
      await owner.supervise(sandbox, 'second\n', [`127.0.0.1:${site.port}`]);
      expect((await finish(job, '\n')).stdout).toBe('second\nsite\nsite\n');
    });

    it('is ended by a process that did not start it, which first asks the program', async () => {
      const owner = await newOwner(user);
      const sandbox = await owner.describe();
      const script = 'trap "echo asked; exit 5" INT; setsid env -i sleep 600 & echo ready; wait';
      const job = owner.start(await owner.launch(sandbox, script));
      await once(job.stdout, 'data');
      const result = finish(job);
      await expect(owner.launch(sandbox, '')).rejects.toMatchObject({ code: 'conflict' });
      expect(await owner.call('endSandbox', { folder: owner.folder }, 'SIGINT')).toBe(true);
      // `sleep` holds stdout, so this waits for its end too.
      expect(await result).toMatchObject({ code: 5, stdout: 'asked\n' });
    });

    it('is ended when the program will not stop or bubblewrap is lost, and its neighbour is not', async () => {
      const owners = await Promise.all([newOwner(user), newOwner(user)]);
      const jobs = [];
      for (const owner of owners) {
        const job = owner.start(await owner.launch(await owner.describe(), 'trap "" TERM; echo ready; sleep 600'));
        await once(job.stdout, 'data');
        jobs.push({ job, result: finish(job) });
      }
      expect(await owners[0].call('endSandbox', owners[0])).toBe(true);
      await jobs[0].result;
      jobs[1].job.kill('SIGKILL');
      await once(jobs[1].job, 'exit');
      expect(owners.map(isSandboxRunning)).toEqual([false, true]);
      expect(await owners[1].call('endSandbox', owners[1])).toBe(true);
      await jobs[1].result;
    });

    it('is measured and removed whatever the job left', async () => {
      const owner = await newOwner(user, { 'victim/keep': '' });
      const sandbox = await owner.describe();
      const victim = join(owner.home, 'victim');
      const { mode } = statSync(join(victim, 'keep'));
      const script = `head -c 1M /dev/urandom >big; cd /tmp; mkdir shut; head -c 2M /dev/urandom >shut/big
        ln -s ${victim} ${victim}/keep shut; touch "$(printf 'shut/\\377')"
        perl -e 'for (1..60) { mkdir "d" x 100; chdir "d" x 100 or die }' && chmod 0 shut /tmp`;
      expect((await owner.run(sandbox, script)).code).toBe(0);
      expect(Math.floor((await owner.call('measureSandbox', sandbox)) / MIB)).toBe(3);
      await owner.call('removeSandboxFolder', owner.folder);
      expect(existsSync(owner.folder)).toBe(false);
      expect(statSync(join(victim, 'keep')).mode).toBe(mode);
    });

    it('enforces the caps that it says hold', async () => {
      const owner = await newOwner(user);
      const sandbox = await owner.describe({ caps: { ...DEFAULT_CAPS, diskBytes: MIB, processes: 40 } });
      const [disk, , processes] = await owner.call('describeCaps', sandbox);
      expect(disk).toEqual({ cap: 'disk', holds: true, text: 'No file of a job can grow past 1 MiB.' });
      expect((await owner.run(sandbox, 'head -c 2M /dev/zero >f; wc -c <f')).stdout).toBe(`${MIB}\n`);
      const fork = `perl -e 'for (1..60) { $p = fork // last; $p ? push @p, $p : exec "sleep 60" } kill 9, @p; print 0+@p'`;
      const started = Number((await owner.run(sandbox, fork)).stdout);
      expect(started).toBeGreaterThan(10);
      expect(started < 40).toBe(processes.holds);
    });

    it('refuses an overlay whose source has become a link', async () => {
      const owner = await newOwner(user, { '.ssh/key': 'key' });
      const sandbox = await owner.describe();
      const source = join(owner.workspace, 'node_modules');
      symlinkSync(join(owner.home, '.ssh'), source);
      const mounts = [...sandbox.mounts, { kind: 'overlay', source, target: source }];
      await expect(owner.launch({ ...sandbox, mounts }, '')).rejects.toThrow('leads through a link');
    });
  });
});
