import { mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { auditEvents, confirmOnTerminal, writeHome } from '../../../support/bridge.js';
import { query } from '../../../support/processes.js';
import { scratch } from '../../../support/scratch.js';
import { startScriptedModel } from '../../../support/scripted-model.js';
import { closeLater, serve, withCodex } from '../../../support/setups.js';

let model;

beforeAll(async () => {
  model = await startScriptedModel();
  closeLater(model.close);
});

describe('at submit', () => {
  const root = scratch({ 'project/infra/main.tf': '', 'project/file': '', 'project-two/file': '' });
  const project = join(root, 'project');
  let bridge;
  let home;

  beforeAll(async () => {
    symlinkSync(join(root, 'project-two'), join(project, 'link'));
    const workspaces = [
      { path: project, max_prompt_chars: 12, deny_prompt_patterns: ['Straße'], allowed_models: ['listed'] },
      { path: join(project, 'infra'), modes: ['read-only'] },
    ];
    ({ bridge, home } = await withCodex(model.url, { codex: { workspaces, max_pending_approvals: 1 } }));
  });

  const write = { prompt: 'go', workspace: project, mode: 'workspace-write' };

  it.each([
    ['full access', { mode: 'danger-full-access' }, 'policy_denied', 'never allowed'],
    ['a blank prompt', { prompt: ' \n' }, 'invalid_argument', 'blank'],
    ['no workspace', { workspace: null }, 'invalid_argument', 'workspace is missing'],
    ['a folder whose name only starts alike', { workspace: `${project}-two` }, 'policy_denied', 'workspace is not'],
    ['a link out of the workspace', { workspace: join(project, 'link') }, 'policy_denied', 'workspace is not'],
    ['a way up', { workspace: `${project}/..` }, 'policy_denied', 'workspace is not'],
    ['a file', { workspace: join(project, 'file') }, 'policy_denied', 'workspace is not'],
    ['a NUL in the path', { workspace: `${project}\0` }, 'policy_denied', 'workspace is not'],
    [
      'a mode that the deepest policy bars',
      { workspace: join(project, 'infra') },
      'policy_denied',
      'does not allow the mode',
    ],
    ['a long prompt', { prompt: '😀'.repeat(13) }, 'limit_exceeded', '13 characters'],
    ['a denied text in another case', { prompt: 'a STRASSE' }, 'policy_denied', 'denies'],
    ['an unlisted model', { model: 'other' }, 'policy_denied', 'that model'],
    ['an unlisted effort', { reasoning_effort: 'high' }, 'policy_denied', 'that reasoning_effort'],
    ['an unknown job to resume', { resume_job_id: 'codex_0' }, 'not_found', 'no Codex job'],
  ])('refuses %s, on record', async (_title, change, code, words) => {
    const error = await bridge.refusal('codex_submit_task', { ...write, ...change });
    expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(auditEvents(home).at(-1)).toMatchObject({ outcome: 'refused', details: { trace_id: error.trace_id } });
  });

  it('counts a prompt in code points, and bounds the jobs that wait', async () => {
    const { job_id } = await bridge.call('codex_submit_task', { ...write, prompt: '😀'.repeat(12) });
    expect((await bridge.refusal('codex_submit_task', write)).code).toBe('busy');
    expect((await bridge.call('codex_cancel_task', { job_id })).status).toBe('denied');
  });

  it('tells a client how many deny patterns there are, and not which', async () => {
    expect((await bridge.call('codex_health')).workspace_policies[0].deny_prompt_patterns).toBe(1);
  });

  it("refuses to write in a folder that holds the bridge's home", async () => {
    const folder = scratch();
    const own = await serve(writeHome(folder, { codex: { allowed_workspaces: [folder] } }));
    expect((await own.refusal('codex_submit_task', { ...write, workspace: folder })).message).toContain(
      "bridge's home",
    );
  });
});

describe('at approval', () => {
  async function waitingJob(below = '') {
    const setup = await withCodex(model.url);
    const workspace = join(setup.workspace, below);
    mkdirSync(workspace, { recursive: true });
    const prompt = 'WRITE: late.txt text\n\x1b[2Jmode read-only';
    const { job_id } = await setup.bridge.call('codex_submit_task', { prompt, workspace, mode: 'workspace-write' });
    closeLater(() => setup.bridge.call('codex_cancel_task', { job_id }));
    const approve = () => confirmOnTerminal(setup.home, ['codex-approve', job_id], 'APPROVE');
    const status = async () => (await setup.bridge.call('codex_task_status', { job_id })).status;
    return { ...setup, approve, status };
  }

  it('checks the policy again, and shows control characters as text', async () => {
    const { folder, config, workspace, approve, status } = await waitingJob();
    writeHome(folder, { codex: { ...config.codex, workspaces: [{ path: workspace, modes: ['read-only'] }] } });

    const { exit, output } = await approve();
    expect([exit, output]).toEqual([1, expect.stringContaining('does not allow the mode')]);
    expect(output).toMatch(/│ \\\w+\[2Jmode read-only/);
    expect(await status()).toBe('pending_local_approval');
  });

  it('refuses a folder that has become a link to another', async () => {
    const { workspace, approve } = await waitingJob('asked');
    renameSync(join(workspace, 'asked'), join(workspace, 'other'));
    symlinkSync('other', join(workspace, 'asked'));
    expect((await approve()).output).toContain('no longer the one that was asked for');
  });

  it('lets an approval expire with nobody looking', async () => {
    const { home, bridge } = await waitingJob();
    query(home, 'UPDATE approvals SET expires = expires - 3600');
    await expect.poll(() => readFileSync(join(home, 'state/audit.jsonl'), 'utf8')).toContain('approval_expired');
    expect((await bridge.call('codex_recent_tasks')).jobs).toMatchObject([{ status: 'expired' }]);
    expect(model.requestsWith('late.txt')).toEqual([]);
  });
});
