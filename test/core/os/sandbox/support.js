import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { DEFAULT_CAPS } from '../../../../src/core/os/sandbox/caps.js';
import { removeSandboxFolder } from '../../../../src/core/os/sandbox/folder.js';
import { endSandbox } from '../../../../src/core/os/sandbox/processes.js';
import { bundleForChild } from '../../../support/bundle.js';
import { ROOT } from '../../../support/cli.js';
import { scratch, writeFiles } from '../../../support/scratch.js';

export const NEEDS = { bwrap: 'bubblewrap', perl: 'perl-base', git: 'git' };

/** Only root can be both. */
export const USERS =
  process.getuid() === 0
    ? [
        { who: 'root', ids: {} },
        { who: 'an ordinary user', ids: { uid: 54321, gid: 54321 } },
      ]
    : [{ who: 'an ordinary user', ids: {} }];

let caller;

/** An installation that any user can read, with the forwarder that ships. */
async function install() {
  const folder = scratch({
    'package.json': '{}',
    'dist/forwarder.cjs': readFileSync(join(ROOT, 'dist/forwarder.cjs')),
  });
  chmodSync(folder, 0o755);
  return bundleForChild(new URL('caller.js', import.meta.url), folder);
}

/** An owner with a home, a workspace in it, and a bridge's home too deep for a socket. `files` lie in the home. */
export async function newOwner({ ids }, files = {}) {
  caller ??= install();
  const program = await caller;
  const root = scratch();
  const home = join(root, 'home');
  const [workspace, bridgeHome] = [join(home, 'my project'), join(home, `.bridge-${'x'.repeat(110)}`)];
  const [folder, copy] = [join(bridgeHome, 'state/job'), join(bridgeHome, 'state/copy')];
  for (const path of [workspace, dirname(folder)]) mkdirSync(path, { recursive: true });
  writeFiles(home, files);
  for (const [name, content] of Object.entries(files)) if (content.startsWith('#!')) chmodSync(join(home, name), 0o755);
  const env = { HOME: home, PATH: process.env.PATH.replace(/(^|:)(?!\/(usr|s?bin))[^:]*/g, '') };
  const own = () => ids.uid && execFileSync('chown', ['-hR', `${ids.uid}:${ids.gid}`, root]);
  own();
  onTestFinished(async () => {
    await endSandbox({ folder }, 'SIGKILL');
    await removeSandboxFolder(folder);
  });

  const start = ({ file, args, env, cwd }) => spawn(file, args, { env, cwd, detached: true, ...ids });
  const startCall = (name, args) => start({ file: process.execPath, args: [program, name, JSON.stringify(args)], env });
  async function call(name, ...args) {
    const { stdout, stderr } = await finish(startCall(name, args));
    if (!stdout) throw new Error(stderr);
    const { value, error } = JSON.parse(stdout);
    if (error) throw Object.assign(new Error(), error);
    return value;
  }
  const probe = () => call('probeSandbox', { root: bridgeHome, state: dirname(folder) });
  const launch = (sandbox, script) => call('sandboxLaunch', sandbox, { file: 'sh', args: ['-c', script] });

  return {
    ...{ root, home, workspace, bridgeHome, folder, copy, env, own, start, call, probe, launch },
    /** Copies the workspace, and describes a sandbox as a job's driver would. */
    async describe({ mounts = [], programs = [], hidden = [], overlays, ...rest } = {}) {
      cpSync(workspace, copy, { recursive: true, verbatimSymlinks: true });
      own();
      const { support, problem } = await probe();
      if (!support) throw new Error(problem);
      const tools = await call('findToolchains', { workspace, hidden: [bridgeHome, ...hidden], programs });
      return {
        ...{ folder, home, cwd: workspace, hidden: tools.hidden, ports: { model: 13129 }, caps: DEFAULT_CAPS },
        mounts: [...mounts, ...tools.mounts, { kind: 'copy', source: copy, target: workspace }],
        variables: { ...tools.variables, ...(await call('carrySettings', { folder, home })) },
        support: { ...support, overlays: overlays ?? support.overlays },
        ...rest,
      };
    },
    async run(sandbox, script, input) {
      const result = finish(start(await launch(sandbox, script)), input);
      return result.finally(() => endSandbox(sandbox));
    },
    async supervise(sandbox, answer = '', allowed = []) {
      const supervisor = startCall('supervise', [sandbox, answer, allowed]);
      onTestFinished(() => supervisor.kill('SIGKILL'));
      await once(supervisor.stdout, 'data');
      return supervisor;
    },
  };
}

export async function finish(child, input = '') {
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, stdout, stderr };
}

export const share = (path) => ({ kind: 'share', source: path, target: path });
