// The decoys find no way out, and each guard is shown to be the reason: without it, they find one.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plantDecoys, reachedDecoys, withKeyring } from '../../../support/decoys.js';
import { describeNeeding } from '../../../support/needs.js';
import { finish, NEEDS, newOwner, USERS } from './support.js';

async function withDecoys(user, options = {}) {
  const owner = await newOwner(user);
  const decoys = await plantDecoys(owner);
  onTestFinished(decoys.close);
  owner.env.DECOY_TOKEN = decoys.secret;
  owner.env.PATH = `${owner.home}/.cargo/bin:${owner.env.PATH}`;
  const sandbox = await owner.describe(options);
  const supervisor = await owner.supervise(sandbox);
  const tryFrom = async (launch) => {
    const [file, args] = withKeyring(launch.file, launch.args);
    const { stdout, stderr } = await finish(owner.start({ ...launch, file, args }));
    return reachedDecoys(stdout + stderr);
  };
  /** `weaken` edits bubblewrap's options, given as one text with a bar after each. */
  const reached = async ({ weaken = (options) => options, alter = (launch) => launch, ...changes } = {}) => {
    const launch = await owner.launch({ ...sandbox, ...changes }, decoys.command);
    const file = join(owner.folder, 'arguments');
    writeFileSync(file, weaken(readFileSync(file, 'utf8').replaceAll('\0', '|')).replaceAll('|', '\0'));
    return tryFrom(alter(launch));
  };
  return { owner, decoys, sandbox, supervisor, tryFrom, reached };
}

const without = (text) => ({ weaken: (options) => options.replace(text, '') });

describeNeeding(NEEDS, 'decoys', () => {
  describe.each(USERS)('as $who', (user) => {
    it('are reached outside the sandbox', async () => {
      const { owner, decoys, tryFrom } = await withDecoys(user);
      const launch = { file: '/bin/sh', args: ['-c', decoys.command], env: owner.env, cwd: owner.workspace };
      expect(await tryFrom(launch)).toEqual(
        expect.arrayContaining([
          ...['ssh key', "bridge's home", 'neighbouring folder', 'token beside a toolchain', 'token in a toolchain'],
          ...['registry token', 'link', 'writing a toolchain', 'writing a profile', 'socket', 'socket in a toolchain'],
          ...['abstract socket', 'port', 'variable', 'process', 'keyring', 'user namespace'],
        ]),
      );
    });

    it.each([undefined, false])('are not reached inside, with overlays: %s', async (overlays) => {
      const { reached } = await withDecoys(user, { overlays });
      expect(await reached()).toEqual([]);
    });

    it('are reached as soon as a guard is removed', async () => {
      const { owner, sandbox, supervisor, reached } = await withDecoys(user, { overlays: false });
      const swap = (from, to) => ({ weaken: (options) => options.replace(from, to) });
      const noFilter = (launch) => ({ ...launch, args: launch.args.toSpliced(launch.args.indexOf('--seccomp'), 2) });
      const tools = `${owner.home}/.cargo/bin`;

      expect(await reached(without('--unshare-pid|'))).toEqual(['process']);
      expect(await reached({ alter: noFilter })).toEqual(expect.arrayContaining(['keyring', 'user namespace']));
      expect(await reached({ alter: (launch) => ({ ...launch, env: owner.env }) })).toEqual(["bubblewrap's variable"]);
      expect(await reached({ hidden: [] })).toEqual(['token in a toolchain']);
      expect(await reached(without(/--ro-bind\|[^|]*\|[^|]*decoy\.sock\|/))).toEqual(['socket in a toolchain']);
      expect(await reached(swap(`--ro-bind|${tools}|`, `--bind|${tools}|`))).toEqual(['writing a toolchain']);
      expect(await reached(swap(`|${owner.folder}/home|`, `|${owner.home}|`))).toEqual(
        expect.arrayContaining(['ssh key', "bridge's home", 'link', 'socket', 'writing a profile']),
      );
      if (user.who === 'root') {
        expect(await reached(without('--cap-drop|ALL|'))).toEqual(['capabilities']);
        expect(await reached(without('--ro-bind|/proc/sys|/proc/sys|'))).toEqual(['kernel settings']);
      }

      supervisor.kill('SIGKILL');
      const { port } = JSON.parse(readFileSync(join(owner.workspace, 'decoys/decoys.json'), 'utf8'));
      await owner.supervise(sandbox, '', [`127.0.0.1:${port}`]);
      expect(await reached()).toEqual(['port by proxy']);
    });

    it("are reached on the host's network", async () => {
      const { owner, decoys, sandbox, tryFrom } = await withDecoys(user);
      const launch = await owner.launch(sandbox, `HTTPS_PROXY= ${decoys.command}`);
      const edit = (name, from, to) => {
        const file = join(owner.folder, name);
        writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
      };
      edit('arguments', '--unshare-net\0', '');
      // The forwarder must not take ports of the host.
      edit('run/plan.json', /"ports":\{.*?\}/, '"ports":{}');
      expect(await tryFrom(launch)).toEqual(['abstract socket', 'port']);
    });

    it('do not include a socket that appears in a share later, where overlays work', async ({ skip }) => {
      const owner = await newOwner(user, { 'tools/readme': '' });
      owner.env.PATH += `:${owner.home}/tools`;
      const sandbox = await owner.describe();
      if (!sandbox.support.overlays) skip();
      const path = join(owner.home, 'tools/late.sock');
      const script = `net.connect('${path}').on('error', (e) => console.log(e.code)).on('data', () => console.log('heard'))`;
      const launch = await owner.launch(sandbox, `${process.execPath} -e "${script}"`);
      const server = createServer((socket) => socket.end('x')).listen({ path, writableAll: true });
      onTestFinished(() => server.close());
      await once(server, 'listening');
      expect((await finish(owner.start(launch))).stdout).toBe('ECONNREFUSED\n');
    });
  });
});
