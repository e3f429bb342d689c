// The life of a sandboxed job, with real Codex behind the built server.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { isSandboxRunning } from '../../../../src/core/os/sandbox/processes.js';
import { auditEvents } from '../../../support/bridge.js';
import { startChatGpt } from '../../../support/chatgpt.js';
import { writeCodexConfig } from '../../../support/codex.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding } from '../../../support/needs.js';
import { killSupervisor } from '../../../support/processes.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { gone } from '../../jobs/support.js';
import { newOwner, pathsOf } from './support.js';

describeNeeding(DRAFT_NEEDS, 'a sandboxed job', () => {
  it('runs beside two others while the owner edits, and queues beyond the limit', async () => {
    const owner = await newOwner({ jobs: { max_parallel: 3, max_queued: 2 } });
    const client = await owner.serve();
    const ids = [];
    for (const n of [1, 2, 3, 4, 5]) ids.push(await client.start(`RUN:cp a.txt ${n}.txt\nHOLD:${n}\nSAY:done`));
    await Promise.all(['1', '2', '3'].map(owner.model.reached));
    expect(ids.map((id) => owner.stored(id).state)).toEqual(['running', 'running', 'running', 'queued', 'queued']);
    expect(await client.refusal('job_start', { prompt: 'One more.' })).toMatchObject({ code: 'busy' });
    expect(await client.call('job_cancel', { job_id: ids.pop() })).toMatchObject({ state: 'cancelled' });

    writeFileSync(join(owner.workspace, 'a.txt'), 'edited\n');
    for (const n of '1234') owner.model.release(n);
    const jobs = await Promise.all(ids.map(client.ended));
    expect(jobs.map(pathsOf)).toEqual([['1.txt'], ['2.txt'], ['3.txt'], ['4.txt']]);
    // A copy is made when its job starts.
    expect([await client.diff(jobs[0]), await client.diff(jobs[3])]).toEqual([
      expect.stringContaining('+one'),
      expect.stringContaining('+edited'),
    ]);
    expect(owner.inState('sandboxes').sort()).toEqual(ids.toSorted());
  });

  it('throws the copy of a read job away, and keeps its conversation for a draft', async () => {
    const owner = await newOwner();
    const client = await owner.serve();
    const read = await client.run('Look.\nRUN:echo x > scribble.txt\nSAY:seen', { mode: 'read', workspace: 'shop' });
    expect(read).toMatchObject({ state: 'completed', answer: 'seen' });
    expect([read.changes, owner.inState('drafts'), owner.inState(`sandboxes/${read.job_id}`)]).toEqual([
      undefined,
      [],
      ['attachments', 'home'],
    ]);

    const draft = await client.run('RUN:ls > listing.txt', { follow_up: read.job_id, mode: 'draft' });
    expect(pathsOf(draft)).toEqual(['listing.txt']);
    expect(await client.diff(draft)).not.toContain('scribble');
    expect(owner.heard()).toMatch(/Look\..*thrown away.*fresh copy.*reviews your changes/s);
    const back = await client.refusal('job_start', { prompt: 'Look.', follow_up: draft.job_id, mode: 'read' });
    expect(back.code).toBe('conflict');
  });

  it('says so when its changes could not be recorded, and a follow-up recovers them', async () => {
    const owner = await newOwner();
    const client = await owner.serve();
    const id = await client.start('RUN:echo two > a.txt\nHOLD:written\nSAY:done');
    await owner.model.reached('written');
    const base = join(owner.home, 'state/drafts', id, 'base');
    renameSync(base, `${base}.away`);
    owner.model.release('written');
    expect((await client.ended(id)).next).toBe(
      "What the draft's last job changed is not on record, so it cannot be applied. A follow-up works in the same copy, and tries again to record all of it.",
    );

    renameSync(`${base}.away`, base);
    const again = await client.run('SAY:nothing more', { follow_up: id });
    expect([again.draft.state, pathsOf(again)]).toEqual(['waiting', ['a.txt']]);
  });

  it('keeps what it wrote when it fails or is cancelled, and leaves no process', async () => {
    const owner = await newOwner();
    const client = await owner.serve();
    const failed = await client.run('RUN:echo x > first.txt\nFAIL:400');
    expect([failed.state, pathsOf(failed)]).toEqual(['failed', ['first.txt']]);

    const script = 'RUN:echo x > second.txt; setsid env -i sleep 600 >/dev/null 2>&1 &\nHOLD:stop';
    const job_id = await client.start(script, { follow_up: failed.job_id });
    await owner.model.reached('stop');
    expect((await client.refusal('job_start', { prompt: 'More.', follow_up: failed.job_id })).code).toBe('busy');
    await client.call('job_cancel', { job_id });
    const cancelled = await client.ended(job_id);
    expect([cancelled.state, pathsOf(cancelled)]).toEqual(['cancelled', ['first.txt', 'second.txt']]);
    expect(isSandboxRunning({ folder: owner.stored(job_id).spec.sandboxFolder })).toBe(false);
  });

  it('is adopted after a lost supervisor, and repeats no command', async () => {
    const owner = await newOwner({ retries: 8 });
    const client = await owner.serve();
    const job_id = await client.start('RUN:echo once >> log.txt\nHOLD:lost\nRUN:echo after >> log.txt\nSAY:survived');
    await owner.model.reached('lost');
    await killSupervisor(owner.home);
    await client.call('job_get', { job_id });
    owner.model.release('lost');
    const job = await client.ended(job_id);
    expect(job).toMatchObject({ state: 'completed', answer: 'survived' });
    expect(await client.diff(job)).toContain('@@ -0,0 +1,2 @@\n+once\n+after\n');
    expect(owner.stored(job_id)).toMatchObject({ supervisions: 2, report: { adopted: true } });
  });

  it('is stopped when its files pass the cap on disk', async () => {
    const owner = await newOwner({ jobs: { max_disk_mib: 64 } });
    const client = await owner.serve();
    const job = await client.run(
      'RUN:echo x > kept.txt; for file in /tmp/big big; do head -c 33M /dev/urandom > $file; done\nHOLD:never',
    );
    expect(job).toMatchObject({ state: 'failed', cause: expect.stringContaining('jobs.max_disk_mib') });
    expect(pathsOf(job)).toEqual(['kept.txt']);
  });

  it('is stopped when it has used up its requests to the model', async () => {
    const owner = await newOwner();
    const client = await owner.serve();
    const spend =
      "(async () => { for (let n = 0; n < 2001; n++) await fetch('http://127.0.0.1:13129/models').then((r) => r.text()) })()";
    // After 30 s Codex goes back to its model, which must not let it finish while the command is still spending.
    const job = await client.run(`RUN:node -e "${spend}"; sleep 600\nHOLD:never`);
    expect(job).toMatchObject({ state: 'failed', cause: expect.stringContaining('budget of 2000 requests') });
    expect(owner.stored(job.job_id).outcome.reason).toBe('budget_exceeded');
  });

  it('does not start if its workspace became a link while it was queued, and leaves nothing', async () => {
    const owner = await newOwner({ jobs: { max_parallel: 1 }, files: { 'a.txt': '', 'sub/b.txt': '' } });
    const client = await owner.serve();
    const sub = join(owner.workspace, 'sub');
    const first = await client.start('HOLD:first');
    const queued = await client.start('Queued.', { workspace: sub });
    await owner.model.reached('first');
    rmSync(sub, { recursive: true });
    symlinkSync(scratch({ 'private.txt': '' }), sub);
    owner.model.release('first');
    expect(await client.ended(queued)).toMatchObject({ state: 'failed', cause: expect.stringContaining('a link') });
    expect([owner.inState('drafts'), owner.inState('sandboxes')]).toEqual([[first], [first]]);
  });

  it('has a working git in a subfolder and in a linked worktree', async () => {
    const owner = await newOwner({ files: { 'beside.txt': '', 'sub/b.txt': '' } });
    const linked = join(owner.env.HOME, 'linked');
    owner.git('worktree', 'add', '-q', linked);
    owner.config.codex.workspaces.push({ path: linked });
    owner.configure();
    const client = await owner.serve();
    for (const workspace of [join(owner.workspace, 'sub'), linked]) {
      const job = await client.run(
        'RUN:echo x > c.txt; git add -A; git commit -qm New; git show --format=%s --name-only | xargs; git log --format=%s | xargs',
        { workspace },
      );
      expect(pathsOf(job)).toEqual(['c.txt']);
      expect(owner.heard()).toMatch(/^New (sub\/)?c\.txt\nNew Begin$/m);
    }
    expect(owner.git('log', '--all', '--format=%s')).toBe('Begin\n');
  });

  it('shows the owner its agent and steps, and logs no prompt', async () => {
    const owner = await newOwner();
    const client = await owner.serve();
    const { job_id } = await client.run('Private words.\nRUN:echo printed\nSAY:said', {
      title: 'Tidy',
      effort: 'high',
    });
    expect(owner.model.requests[0].body.reasoning.effort).toBe('high');
    expect((await owner.cli('jobs', 'show', job_id)).stdout).toMatch(/Tidy.*scripted/s);
    expect((await owner.cli('jobs', 'logs', job_id)).stdout).toMatch(/^command .*echo printed/m);
    await gone(owner.stored(job_id).supervisor);
    const events = auditEvents(owner.home).filter(({ component }) => component === 'draft');
    expect(events.map(({ action, details }) => [action, details.agent])).toEqual([
      ['submit', 'codex'],
      ['start', 'codex'],
      ['finish', 'codex'],
    ]);
    expect(JSON.stringify(auditEvents(owner.home))).not.toMatch(/Private words|Tidy/);
  });

  it('is refused, and not stored, for what the owner has not allowed', async () => {
    const [readOnly, other] = [scratch(), scratch()];
    const owner = await newOwner();
    owner.config.codex.workspaces.push({ path: readOnly, modes: ['read-only'] }, { path: '~', modes: ['read-only'] });
    owner.configure();
    const client = await owner.serve();
    const refusal = async (more) => {
      const { code, message } = await client.refusal('job_start', { prompt: 'Go.', workspace: 'shop', ...more });
      return `${code}: ${message}`;
    };
    expect(await refusal({ workspace: readOnly })).toMatch(/^policy_denied/);
    expect(await refusal({ workspace: other, mode: 'read' })).toMatch(/^policy_denied/);
    expect(await refusal({ workspace: owner.env.HOME, mode: 'read' })).toMatch(/whole home/);
    expect(await refusal({ workspace: null })).toMatch(/workspace is missing/);
    expect(await refusal({ agent: 'hermes' })).toMatch(/not chosen that agent/);
    expect(await refusal({ model: '--oss' })).toMatch(/^invalid_argument: model/);
    expect(await refusal({ effort: 'high"\n' })).toMatch(/^invalid_argument: effort/);
    expect(await refusal({ title: 'x'.repeat(121) })).toMatch(/^invalid_argument: title/);
    expect(await refusal({ prompt: 'x'.repeat(32_001) })).toMatch(/^limit_exceeded/);
    Object.assign(owner.config.codex.workspaces[0], { deny_prompt_patterns: ['deploy'], allowed_models: ['small'] });
    owner.configure();
    expect(await refusal({ prompt: 'DEPLOY it.' })).toMatch(/text that the owner denies/);
    expect(await refusal({ model: 'large' })).toMatch(/does not allow that model/);
    owner.configure({ workspaces: [{ path: owner.workspace, shared_paths: [join(owner.home, 'state')] }] });
    expect(await refusal()).toMatch(/cannot be shared/);
    owner.configure({ agents: [] });
    expect(await refusal()).toMatch(/^not_configured/);
    expect(await client.call('job_list')).toEqual({ jobs: [] });
  });

  it.each([
    ['secrets', 'db.json'],
    ['.config', 'gh/hosts.yml'],
    ['.docker', 'config.json'],
  ])('is refused in the subfolder %s, where %s would lose its protection', async (folder, file) => {
    const owner = await newOwner({ config: { toolsets: ['core', 'jobs'] } });
    const workspace = join(owner.workspace, folder);
    writeFiles(workspace, { [file]: 'hush-hush\n' });
    const client = await owner.serve();
    for (const tool of ['job_start', 'codex_submit_task']) {
      const refusal = await client.refusal(tool, { prompt: `RUN:cat ${file}`, workspace, mode: 'draft' });
      expect(refusal.code).toBe('policy_denied');
    }
  });

  it('is refused in a workspace inside a protected folder, of which it would get an empty copy', async () => {
    const closed = scratch({ 'shop/a.txt': '' });
    const config = { codex: { workspaces: [{ path: join(closed, 'shop') }] }, hands: { protected_paths: [closed] } };
    const client = await (await newOwner({ config })).serve();
    expect((await client.refusal('job_start', { prompt: 'Look.' })).message).toContain('would be empty');
  });

  it('never runs without its sandbox', async () => {
    const owner = await newOwner({ jobs: { max_parallel: 1 } });
    const tools = scratch();
    const bwrap = (script) => writeFileSync(join(tools, 'bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    bwrap('PATH=/usr/bin:/bin exec bwrap "$@"');
    const client = await owner.serve({ env: { PATH: `${tools}:${process.env.PATH}` } });
    await client.start('HOLD:first');
    const queued = await client.start('Queued.');
    await owner.model.reached('first');

    bwrap('echo "bwrap: No permissions to create new namespace" >&2; exit 1');
    expect(await client.refusal('job_start', { prompt: 'Refused.' })).toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('No permissions'),
    });
    owner.model.release('first');
    expect(await client.ended(queued)).toMatchObject({ state: 'failed', cause: expect.stringContaining('bwrap') });
    expect(owner.model.requestsWith('Queued.')).toEqual([]);

    const without = await owner.serve({ env: { PATH: scratch() } });
    const { content } = await without.reply('job_start', { prompt: 'Refused.' });
    expect(content[0].text).toMatch(/bubblewrap is not installed.*The owner can mend it: .*bubblewrap/s);
  });

  it('keeps a subscription logged in through three jobs across an expiry, and shows them no token', async () => {
    const chatGpt = await startChatGpt();
    onTestFinished(chatGpt.close);
    const { origin, cert, state } = chatGpt;
    const owner = await newOwner();
    const urls = { openai_base_url: `${origin}/backend-api/codex`, chatgpt_base_url: `${origin}/backend-api/` };
    writeCodexConfig(owner.folder, origin, { config: { model: undefined, model_provider: 'openai', ...urls } });
    writeFiles(owner.env.CODEX_HOME, { 'auth.json': JSON.stringify(chatGpt.login(3600)), 'ca.pem': cert });
    const authority = join(owner.env.CODEX_HOME, 'ca.pem');
    const client = await owner.serve({
      env: {
        ...{ CODEX_CA_CERTIFICATE: authority, NODE_EXTRA_CA_CERTS: authority },
        CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${origin}/oauth/token`,
      },
    });
    chatGpt.expireUnder(3);
    const jobs = await Promise.all([1, 2, 3].map(() => client.run('Say hello.')));
    expect(jobs).toMatchObject(Array(3).fill({ state: 'completed', answer: 'hello' }));
    expect([state.renewals > 0, state.ended]).toEqual([true, false]);

    // The next renewal works too, so the owner's file holds the one refresh token that is still good.
    chatGpt.expire();
    state.beforeTurn = () => {};
    const last = await client.run('Say hello.');
    expect(last).toMatchObject({ state: 'completed' });
    // A supervisor removes its crash log after the job's end, and could do so in the middle of the search.
    for (const { job_id } of [...jobs, last]) await gone(owner.stored(job_id).supervisor);
    const kept = readdirSync(join(owner.home, 'state'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
    expect(existsSync(join(owner.home, 'state/sandboxes', jobs[0].job_id, 'home/.codex/auth.json'))).toBe(true);
    expect(state.issued.filter((token) => kept.some((text) => text.includes(token)))).toEqual([]);
  });
});
