// Who may read or write which folder, in the built product.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { newOwner } from '../../owner/setup/owner.js';
import { confirmOnTerminal, writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';

const FAKE_CODEX = fileURLToPath(new URL('../../support/fake-codex.js', import.meta.url));

describe("a grant of the user's whole home", () => {
  const PROTECTED = ['.ssh', '.ssh/old', '.config/gh', 'app/.git/hooks', 'app/.aws', 'link'];

  async function grantHome(config) {
    const user = scratch(Object.fromEntries([...PROTECTED.slice(0, -1), '.hermes/shop'].map((n) => [`${n}/x`, ''])));
    symlinkSync('.ssh', join(user, 'link'));
    return serve(writeHome(scratch(), config), { env: { HOME: user } });
  }

  it.each([true, false])('admits no Codex job in a protected folder (hide_protected_paths: %s)', async (hide) => {
    const codex = { binary: FAKE_CODEX, allowed_workspaces: ['~', '~/.hermes/shop'], hide_protected_paths: hide };
    const { call, refusal } = await grantHome({ codex });
    for (const folder of [...PROTECTED, '.hermes']) {
      for (const mode of ['read-only', 'workspace-write']) {
        const { message } = await refusal('codex_submit_task', { prompt: 'x', workspace: `~/${folder}`, mode });
        expect(message, folder).toContain('is protected');
      }
    }
    for (const workspace of ['~/app', '~/.hermes/shop']) {
      const job = await call('codex_submit_task', { prompt: 'x', workspace, mode: 'workspace-write' });
      expect(job.status).toBe('pending_local_approval');
    }
  });

  it('admits no trusted task there, and no OpenCode job in a protected folder that is listed itself', async () => {
    const execution = { enabled: true, allowed_workspaces: ['~/.ssh'], allowed_models: ['a/b'] };
    const { refusal } = await grantHome({
      toolsets: ['core', 'worker'],
      worker: { trusted_full: { enabled: true, working_roots: ['~'] } },
      opencode: { enabled: true, binary: '/none', execution },
    });
    for (const working_directory of PROTECTED) {
      const task = { instructions: 'x', authorization: 'explicit_user_authorized', working_directory };
      expect((await refusal('delegate_trusted_full_task', task)).message).toContain('is protected');
    }
    const job = { prompt: 'x', workspace: '~/.ssh', request_id: 'request-1' };
    expect((await refusal('opencode_submit_task', job)).message).toContain('is protected');
  });
});

describe('bridge workspace', () => {
  const NAMES = ['codex', 'hands', 'opencode', 'batches', 'trusted', 'operator', 'uploads'];
  const everyList = (folders: (name: string) => string[]) => ({
    codex: { allowed_workspaces: folders('codex') },
    hands: { enabled: true, workspaces: folders('hands').map((path) => ({ name: 'work', path })) },
    opencode: {
      enabled: true,
      binary: '/none',
      execution: { enabled: true, allowed_workspaces: folders('opencode'), allowed_models: ['a/b'] },
    },
    worker: { readable_roots: folders('batches'), trusted_full: { working_roots: folders('trusted') } },
    operator: { allowed_paths: folders('operator') },
    gateway: { client: { upload_roots: folders('uploads') } },
  });

  it('lists the folders of every key', async () => {
    const owner = newOwner({ config: everyList((name) => [`~/${name}`]) });
    const { workspaces } = (await owner.run(['workspace', 'list', '--json'])).json();
    expect(workspaces).toMatchObject(NAMES.map((caller) => ({ path: join(owner.user, caller), grants: [{ caller }] })));
    const { stdout } = await owner.run(['workspace', 'list']);
    expect(stdout).toMatch(/\/operator .* operator\.allowed_paths \(read-only\)/);
    expect(stdout).toMatch(/\/trusted .* worker\.trusted_full\.working_roots \(off\)/);
  });

  it('does not call OpenCode off while it makes drafts', async () => {
    const owner = newOwner({ config: { codex: { allowed_workspaces: ['~/app'] }, jobs: { agents: ['opencode'] } } });
    expect((await owner.run(['workspace', 'list'])).stdout).toContain('OPENCODE IN PLACE (OFF)');
  });

  it('removes a folder from every key', async () => {
    const owner = newOwner({ config: everyList(() => ['~/app']) });
    expect((await owner.run(['workspace', 'remove', 'work', '--json'])).json()).toEqual({ workspaces: [] });
  });

  it('does not make a read-only folder writable by removing it', async () => {
    const owner = newOwner({ files: { 'w/prod/x': '' } });
    await owner.run(['workspace', 'add', 'w', '--write']);
    await owner.run(['workspace', 'add', 'w/prod']);
    const before = owner.config();
    const refused = await owner.run(['workspace', 'remove', 'w/prod']);
    expect(refused).toMatchObject({ stdout: '', stderr: expect.stringContaining('would make it writable') });
    expect(refused.exitCode).not.toBe(0);
    expect(owner.config()).toEqual(before);

    await owner.run(['workspace', 'add', 'w', '--no-write']);
    const removed = await owner.run(['workspace', 'remove', 'w/prod']);
    expect(removed.stdout).toContain('Removed');
    expect(removed.stderr).toContain(`can still be reached, since hands.workspaces lists ${join(owner.user, 'w')}.`);
  });

  it('edits the right entry while a variable replaces the list', async () => {
    const env = { HERMES_GPT_OPERATOR_ALLOWED_PATHS: '~/b,~/c' };
    const owner = newOwner({ env, config: { operator: { allowed_paths: ['~/a', '~/b'] } } });
    expect((await owner.run(['workspace', 'remove', 'b'])).stderr).toContain('can still be reached');
    expect((await owner.run(['workspace', 'remove', 'c'])).stderr).toContain('HERMES_GPT_OPERATOR_ALLOWED_PATHS');
    expect(owner.config().operator.allowed_paths).toEqual(['~/a']);
  });
});

it("keeps the server's HERMES_HOME out of a diff, though the approver does not have that variable", async () => {
  const workspace = scratch({ 'agent/notes.md': 'private words\n', 'readme.md': 'public words\n' });
  const home = writeHome(scratch(), { codex: { binary: FAKE_CODEX, workspaces: [{ path: workspace }] } });
  const { call } = await serve(home, { env: { HERMES_HOME: join(workspace, 'agent') } });
  const job = { workspace, prompt: 'RUN:rm agent/notes.md readme.md', mode: 'workspace-write' };
  const { job_id } = await call('codex_submit_task', job);
  await confirmOnTerminal(home, ['codex-approve', job_id], 'APPROVE');
  await call('codex_task_status', { job_id, wait_seconds: 60 });
  expect(existsSync(join(workspace, 'agent/notes.md'))).toBe(false);
  const { stdout } = await runCli(['jobs', 'diff', job_id, '--home', home]);
  expect(stdout).toContain('public words');
  expect(stdout).not.toContain('private words');
});
