import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { codexLaunch } from '../../../src/core/agents/codex/command.js';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { launchAgent } from '../../../src/core/jobs/launch.js';
import { readEntries, writtenFolderOf } from '../../../src/core/os/written-folders.js';
import { writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';

const PRINT = 'console.log(JSON.stringify({ cwd: process.cwd(), env: process.env }))';

/** Starts a program that prints where it is and which variables it has. */
async function launched(access, file = process.execPath) {
  const runtime = new Bridge(locateHome(writeHome(scratch())));
  const [workspace, workFolder, output] = [scratch(), scratch(), join(scratch(), 'output')];
  const launch = {
    workFolder,
    access: { variables: { OWNERS: 'given' }, writes: [], ...access },
    command: () => ({ file, args: ['-e', PRINT], env: { AGENTS: 'own' } }),
  };
  const job = { id: 'job_1', workspace };
  const { exitCode } = await launchAgent({ runtime, job }, launch, { stdout: output, stderr: output });
  expect(await exitCode).toBe(0);
  return { home: runtime.home, workFolder, ...JSON.parse(readFileSync(output, 'utf8')) };
}

it('starts the agent in its working folder, with only the variables that it is given', async () => {
  const { home, workFolder, cwd, env } = await launched({ sandbox: 'none' });
  expect(cwd).toBe(workFolder);
  const { PATH: _, ...rest } = env;
  const TMPDIR = expect.stringContaining(home.state);
  expect(rest).toEqual({ OWNERS: 'given', AGENTS: 'own', PWD: workFolder, BRIDGE_JOB: 'job_1', TMPDIR });
  expect(readEntries(home)).toEqual([]);
});

it('records the folders that the agent may write', async () => {
  const folder = scratch();
  const { home } = await launched({ sandbox: 'none', writes: [folder] });
  expect(writtenFolderOf(readEntries(home), join(folder, 'tool'))).toBe(folder);
});

it('names a program that cannot be started', async () => {
  await expect(launched({ sandbox: 'none' }, '/missing/agent')).rejects.toThrow('/missing/agent could not be started');
});

it('sends the requests of an agent without a sandbox to its proxy', async () => {
  const proxy = 'http://proxy.invalid';
  expect((await launched({ sandbox: 'none', proxy })).env).toMatchObject({ https_proxy: proxy, HTTP_PROXY: proxy });
});

it("keeps the job's TMPDIR from an agent that has its own sandbox", async () => {
  expect((await launched({ sandbox: 'agent', hidden: [], network: false })).env.TMPDIR).toBeUndefined();
});

it('lets Codex write in its working folder, and never names the workspace', () => {
  const [workspace, workFolder] = [scratch(), scratch()];
  const spec = { binary: '/codex', codexHome: scratch(), mode: 'workspace-write', policyRoot: workspace };
  const { access, command } = codexLaunch({ id: 'job_1', workspace, spec }, workFolder);
  const args = command({ workFolder, tempFolder: scratch() }).args.join(' ');
  expect(access.writes).toEqual([workFolder]);
  expect(args).toContain(`-C ${workFolder} `);
  expect(args).toContain('sandbox_mode="workspace-write"');
  expect(args).not.toContain(workspace);
});
