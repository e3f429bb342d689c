// Jobs that wait for the owner's approval.
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { pendingApproval } from '../../../src/core/jobs/approvals.js';
import { denyStart } from '../../../src/core/jobs/cancel.js';
import { awaitJob, waitUpTo } from '../../../src/core/jobs/waiting.js';
import { auditEvents, confirmOnTerminal, LAUNCHER } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { openCodeHome } from '../agents/opencode/support.js';
import { fakeCodexHome } from './support.js';

const WRITE = { mode: 'workspace-write' };

describe('a wait', () => {
  it.each([
    ['approve', 'running'],
    ['deny', 'denied'],
  ])('on a job that is pending already lasts until the owner types %s', async (word, status) => {
    const { home, client, submit, hold, release } = await fakeCodexHome();
    const job_id = await submit(hold(), WRITE);
    const waiting = client.call('codex_task_status', { job_id, wait_seconds: 60 });
    expect((await confirmOnTerminal(home, [`codex-${word}`, job_id], word)).exit).toBe(0);
    expect(await waiting).toMatchObject({ status });
    release();
  });

  it('reports a denial that comes between its reading of the job and of the approval', async () => {
    const { owner, submit, stored } = await fakeCodexHome();
    const id = await submit('SAY:never', WRITE);
    const isAnswered = (job) => {
      denyStart(owner, job, pendingApproval(owner, id).id);
      return pendingApproval(owner, id) === undefined;
    };
    expect((await awaitJob(owner, stored(id), waitUpTo(60_000), isAnswered)).state).toBe('denied');
  });

  it('in the submit itself ends at once, so that the client can tell the owner', async () => {
    const { client, workspace } = await fakeCodexHome();
    const call = { name: 'codex_submit_task', arguments: { prompt: 'SAY:hi', workspace, ...WRITE, wait_seconds: 60 } };
    const { structuredContent } = await client.client.callTool(call, undefined, { timeout: 45_000 });
    expect(structuredContent.status).toBe('pending_local_approval');
  });
});

describe('a pending job', () => {
  it('holds no process, and is found to have expired at its own time', async () => {
    const { home, owner, client, submit, stored } = await fakeCodexHome();
    const id = await submit('SAY:never', WRITE);
    const cli = async (...args) => (await runCli([...args, '--json', '--home', home])).json();
    await cli('jobs', 'list');
    expect(stored(id)).toMatchObject({ state: 'awaiting_approval', supervisor: null, supervisions: 0 });

    await client.kill();
    const { expires } = owner.db.get('UPDATE approvals SET expires = expires - 7200 RETURNING expires');
    expect(await cli('jobs', 'cancel', id)).toMatchObject({ state: 'expired', finished: expires });
  });

  it("that version 0.1.0 left without a supervisor still runs, without the approver's secrets", async () => {
    const { home, owner, signals, submit, stored } = await fakeCodexHome();
    const id = await submit(`RUN:env > ${signals}/env`, WRITE);
    owner.db.run('UPDATE jobs SET origin = NULL');
    owner.db.run('UPDATE approvals SET clock = NULL');
    await confirmOnTerminal(home, ['codex-approve', id], 'approve', { OPENAI_API_KEY: 'of-the-approver' });
    await expect.poll(() => stored(id).state).toBe('completed');
    expect(readFileSync(`${signals}/env`, 'utf8')).not.toContain('of-the-approver');
  });
});

describe("an approved job's environment", () => {
  const SECRETS = {
    PROVIDER_KEY: 'key-of-the-server',
    SHARED_KEY: 'key-that-both-have',
    HTTPS_PROXY: 'http://name:password-of-the-proxy@127.0.0.1:9',
  };
  const APPROVER = {
    PROVIDER_KEY: 'key-of-the-approver',
    SHARED_KEY: SECRETS.SHARED_KEY,
    DEPLOY_TOKEN: 'of-the-approver',
  };

  /** With OpenCode, which is given every variable of its supervisor. */
  async function pendingJob() {
    const tools = scratch();
    const script = `#!/bin/sh\nif [ "$1" = --version ]; then echo 2.2.5; else cat > /dev/null; env > ${tools}/env; fi\n`;
    writeFiles(tools, { opencode: script });
    chmodSync(join(tools, 'opencode'), 0o755);
    const plain = { PYENV_ROOT: tools, OPENCODE_DISABLE_AUTOUPDATE: '1', OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' };
    const env = { ...SECRETS, ...plain, PATH: `${tools}:${process.env.PATH}` };
    const opened = await openCodeHome(join(tools, 'opencode'), { env, execution: { require_approval: true } });
    const { job_id } = await opened.submit('hello');

    async function approve() {
      const terminal = runOnTerminal(process.execPath, [LAUNCHER, 'approvals', '--home', opened.home], {
        env: { ...APPROVER, HOME: scratch() },
      });
      await terminal.waitFor('press Enter to skip');
      terminal.type('APPROVE\r');
      await terminal.exited;
      await expect.poll(() => opened.stored(job_id).finished).not.toBeNull();
      const lines = readFileSync(join(tools, 'env'), 'utf8').split('\n');
      const seen = Object.fromEntries(lines.map((line) => line.split(/=(.*)/, 2)));
      expect(seen).toMatchObject({ ...plain, PATH: expect.stringContaining(`${tools}:`) });
      expect(lines.join()).not.toContain('of-the-approver');
      return { seen, shown: terminal.output() };
    }
    return { ...opened, approve };
  }

  it('is that of the server that took it, whose secrets are stored nowhere', async () => {
    const { home, approve } = await pendingJob();
    const files = readdirSync(home, { recursive: true }).map((path) => join(home, path));
    const stored = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
    expect(stored.join()).toContain('PROVIDER_KEY');
    for (const secret of Object.values(SECRETS)) expect(stored.join()).not.toContain(secret);

    const { seen, shown } = await approve();
    expect(seen).toMatchObject(SECRETS);
    expect(shown).not.toContain('runs_without');
  });

  it('lacks only the secrets that the approver does not share, once that server has ended, and says so', async () => {
    const { client, approve } = await pendingJob();
    await client.kill();
    const { seen, shown } = await approve();
    expect([seen.SHARED_KEY, seen.PROVIDER_KEY]).toEqual([SECRETS.SHARED_KEY, undefined]);
    expect(shown).toMatch(/runs_without +HTTPS_PROXY, PROVIDER_KEY \(/);
  });
});

describe('the audit log', () => {
  it('names who approved, cancelled or withdrew', async () => {
    const { home, client, submit, result, hold } = await fakeCodexHome();
    const [withdrawn, approved] = [await submit('SAY:no', WRITE), await submit(hold(), WRITE)];
    await client.call('codex_cancel_task', { job_id: withdrawn });
    await confirmOnTerminal(home, ['codex-approve', approved], 'approve');
    await client.call('codex_cancel_task', { job_id: approved });
    await result(approved);
    const stopped = await submit(hold());
    await runCli(['jobs', 'cancel', stopped, '--home', home]);

    const details = (id, step) =>
      auditEvents(home).find(({ subject, action }) => subject === id && action === step)?.details;
    const byClient = { by: 'client', via: 'mcp', caller: 'test client' };
    const byOwner = { by: 'owner', via: 'cli' };
    await expect
      .poll(() => details(stopped, 'finish'))
      .toMatchObject({ ...byOwner, transition_actor: 'local_operator' });
    expect(details(withdrawn, 'finish')).toMatchObject({ ...byClient, transition_actor: 'client' });
    expect(details(approved, 'approve')).toMatchObject(byOwner);
    for (const step of ['cancel_pending', 'cancel', 'finish']) expect(details(approved, step)).toMatchObject(byClient);
  });
});

it('shows the owner the warnings that the client gets', async () => {
  const { home, submit, result } = await fakeCodexHome();
  const id = await submit('RUN:echo "bwrap: no namespace"; false');
  const { warnings } = await result(id);
  expect(warnings).toMatchObject([{ code: 'sandbox_unavailable' }]);
  expect((await runCli(['jobs', 'show', id, '--json', '--home', home])).json().warnings).toEqual(warnings);
});
