// The built product on a system that it does not support: /proc is covered in a mount namespace of the test's own.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa, execaSync } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { toolCalls } from '../../support/bridge.js';
import { LAUNCHER } from '../../support/cli.js';
import { Gpg } from '../../support/gpg.js';
import { describeNeeding, describeUnless } from '../../support/needs.js';
import { query } from '../../support/processes.js';
import { GIT_AND_GPG, Project } from '../../support/release.js';
import { scratch } from '../../support/scratch.js';
import { fakeCodexHome } from '../jobs/support.js';

const REASON = 'because /proc is not mounted';

/** The arguments of `unshare` that run a command as `uid`. An ordinary user loses its capabilities after the mount. */
function withoutProc(uid, ...command) {
  const script = 'mount -t tmpfs none /proc && exec setpriv --inh-caps=-all --ambient-caps=-all "$@"';
  return [`--map-user=${uid}`, `--map-group=${uid}`, '--keep-caps', '--mount', 'sh', '-c', script, 'sh', ...command];
}

const { failed } = execaSync('unshare', withoutProc(0, 'true'), { reject: false });

describeUnless(failed ? 'install util-linux and allow user namespaces' : undefined, 'without /proc', () => {
  describe.each([
    ['root', 0],
    ['an ordinary user', 4321],
  ])('as %s', (_who, uid) => {
    const line = (args) => withoutProc(uid, process.execPath, LAUNCHER, ...args);
    const env = () => ({ PATH: process.env.PATH, HOME: scratch() });
    const bridge = (...args) => execa('unshare', line(args), { env: env(), extendEnv: false, reject: false });

    async function serve(home) {
      const client = new Client({ name: 'test client', version: '1' });
      const args = line(['serve', '--home', home, '--toolsets', 'core,ask']);
      await client.connect(new StdioClientTransport({ command: 'unshare', args, env: env() }));
      onTestFinished(() => client.close());
      return toolCalls(client);
    }

    it('prints help and the version', async () => {
      expect((await execa('unshare', withoutProc(uid, 'sh', '-c', 'id -u; ls /proc'))).stdout).toBe(String(uid));
      expect(await bridge('--help')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('COMMANDS') });
      expect(JSON.parse((await bridge('version', '--json')).stdout)).toMatchObject({ ok: true });
    });

    describeNeeding(GIT_AND_GPG, 'release verify', () => {
      it('verifies a release', async () => {
        const gpg = new Gpg();
        const project = new Project(gpg, gpg.createKey()).tag();
        project.publish({ 'a.zip': project.archive('zip') }).signSums();
        const result = await bridge(...project.verifyArgs(), '--assets', project.assets);
        expect(result).toMatchObject({
          exitCode: 0,
          stdout: expect.stringContaining('\nVERIFIED: v1.0.0 and 1 asset'),
        });
      });
    });

    it('refuses jobs with the reason, stores none, and says the same in doctor', async () => {
      const { home, workspace } = await fakeCodexHome();
      const { refusal } = await serve(home);
      const refused = { code: 'unavailable', message: `Jobs cannot run here, ${REASON}.` };
      for (const mode of ['read-only', 'workspace-write']) {
        expect(await refusal('codex_submit_task', { prompt: 'Hello', workspace, mode })).toMatchObject(refused);
      }
      const { stdout } = await bridge('doctor', '--home', home);
      expect(stdout).toMatch(new RegExp(`UNSUPPORTED +Node .*${REASON}`));
      expect(query(home, 'SELECT id FROM jobs')).toEqual([]);
    });

    it('leaves alone a job that another process of the home runs', async () => {
      const jobs = await fakeCodexHome();
      const job_id = await jobs.submit(jobs.hold());
      await jobs.reached();
      const { supervisor } = jobs.stored(job_id);
      const { call } = await serve(jobs.home);
      expect(await call('codex_task_status', { job_id })).toMatchObject({ status: 'running' });
      expect(jobs.stored(job_id).supervisor).toBe(supervisor);
      jobs.release();
      expect(await jobs.result(job_id)).toMatchObject({ status: 'completed' });
    });
  });
});
