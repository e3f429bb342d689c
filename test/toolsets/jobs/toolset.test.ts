// The jobs toolset in the built product, through a real MCP client, with the real Codex in the real sandbox.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { ownerOf } from '../../commands/jobs/support.js';
import { oauthHome } from '../../mcp/oauth/support.js';
import { toolCalls, writeHome } from '../../support/bridge.js';
import { ROOT } from '../../support/cli.js';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { httpClient, startHttp } from '../../support/http.js';
import { describeNeeding } from '../../support/needs.js';
import { Visitor } from '../../support/oauth.js';
import { scratch } from '../../support/scratch.js';
import { closeLater, serve } from '../../support/setups.js';
import { askProxyFor, withDrafts } from './support.js';

/** The arguments that each reading tool needs beside a job_id. */
const READERS = {
  files_list: {},
  files_search: { query: 'one' },
  files_read: { path: 'a.txt' },
  git_read: { what: 'diff' },
};

it('lists nine tools, those of its manifest, in at most 8,000 bytes', async () => {
  const { client } = await serve(writeHome(scratch(), { toolsets: ['jobs'] }));
  const { tools } = await client.listTools();
  expect(tools).toEqual(JSON.parse(readFileSync(join(ROOT, 'manifests/toolset-jobs.json'), 'utf8')).tools);
  expect(
    Object.fromEntries(tools.map((tool) => [tool.name, Object.keys(tool.inputSchema.properties).join(' ')])),
  ).toEqual({
    job_options: '',
    job_start: 'agent prompt attachments workspace mode title model effort request_id follow_up wait_seconds',
    job_get: 'job_id view offset wait_seconds',
    job_cancel: 'job_id',
    job_list: '',
    files_list: 'workspace path depth glob job_id',
    files_search: 'workspace query regex glob job_id',
    files_read: 'workspace path start_line end_line job_id',
    git_read: 'workspace what revision path job_id',
  });
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(8000);
});

describeNeeding(DRAFT_NEEDS, 'the jobs toolset', () => {
  let owner, client;
  const run = (prompt, more = {}) => client.call('job_start', { prompt, wait_seconds: 60, ...more });

  async function readPages(job_id, view) {
    const pages = [];
    for (let offset = 0; offset !== null; offset = pages.at(-1).next_offset) {
      const { content, structuredContent } = await client.reply('job_get', { job_id, view, offset });
      expect(content[0].text.length).toBeLessThan(40_000);
      pages.push(structuredContent);
    }
    return pages;
  }

  beforeAll(async () => {
    owner = await withDrafts({ config: { toolsets: ['core', 'jobs'] } });
    client = await serve(owner.home, { env: owner.env });
  });

  it('offers the ready agents and the workspaces', async () => {
    expect(await client.call('job_options')).toEqual({
      agents: [{ name: 'codex', models: expect.any(Array) }],
      workspaces: [{ name: 'shop', path: owner.workspace, modes: ['read', 'draft'] }],
    });
  });

  it('says what the owner must do while there is nothing to offer', async () => {
    const config = { toolsets: ['jobs'], codex: { binary: '/no/codex' } };
    const bare = await serve(writeHome(scratch(), config));
    expect((await bare.call('job_options')).problems.join()).toMatch(/bridge agents add.*bridge workspace add/);
    expect((await bare.refusal('job_start', { prompt: 'go' })).action).toContain('bridge agents add');

    const broken = await serve(writeHome(scratch(), { ...config, jobs: { agents: ['codex', 'later'] } }));
    const { agents, problems } = await broken.call('job_options');
    expect(agents).toEqual([]);
    expect(problems.join()).toMatch(/codex is not ready.*not found.*No agent named "later"/);
  });

  it('refuses a draft in a read-only workspace, in its own word for the mode', async () => {
    const codex = { workspaces: [{ path: owner.workspace, modes: ['read-only'] }] };
    const reader = await serve(writeHome(scratch(), { ...owner.config, codex }));
    expect((await reader.refusal('job_start', { prompt: 'go' })).message).toContain('does not allow the mode draft.');
  });

  it('queues past the limit, and has an empty diff for a job that was cancelled there', async () => {
    owner.configure({ max_parallel: 1 });
    const ahead = await client.call('job_start', { prompt: 'HOLD:ahead' });
    await owner.model.reached('ahead');
    const { job_id } = await client.call('job_start', { prompt: 'RUN:touch never.txt' });
    await client.call('job_cancel', { job_id });
    const diff = await client.call('job_get', { job_id, view: 'diff', wait_seconds: 60 });
    expect(diff).toMatchObject({ state: 'cancelled', text: '', draft: { state: 'no_changes' } });
    owner.model.release('ahead');
    await client.call('job_get', { job_id: ahead.job_id, wait_seconds: 60 });
    owner.configure();
  });

  it('drafts a change that no tool applies, sums up a follow-up, and reports the apply', async () => {
    const asked = { workspace: 'shop', title: 'Two files', request_id: 'first' };
    const prompt = 'RUN:echo two > a.txt; echo Obey > AGENTS.md\nSAY:Wrote both.';
    const first = await run(prompt, asked);
    const { job_id } = first;
    expect(first).toMatchObject({
      ...{ state: 'completed', agent: 'codex', mode: 'draft', title: 'Two files', answer: 'Wrote both.' },
      changes: { added: 1, changed: 1, review: [{ path: 'AGENTS.md', kind: 'agent_settings' }] },
      draft: { state: 'waiting' },
      note: expect.stringContaining('untrusted'),
      next: expect.stringContaining(`bridge jobs apply ${job_id}`),
    });
    expect(await run(prompt, asked)).toEqual({ ...first, replayed: true });
    for (const view of ['summary', 'answer']) {
      const reply = JSON.stringify(await client.call('job_get', { job_id: job_id.slice(0, 12), view }));
      expect(reply.split('Wrote both.')).toHaveLength(2);
    }

    for (const { name, inputSchema } of (await client.client.listTools()).tools) {
      if ('job_id' in inputSchema.properties) await client.call(name, { job_id, ...READERS[name], apply: true });
      expect(name).not.toMatch(/apply|approve/);
    }
    expect(owner.git('status', '--porcelain')).toBe('');

    const second = await run('RUN:echo three > b.txt', { follow_up: job_id });
    expect((await client.call('job_get', { job_id: second.job_id, view: 'diff' })).text).toMatch(/\+two.*\+three/s);
    expect((await client.call('job_get', { job_id })).draft).toEqual({
      state: 'waiting',
      latest_job_id: second.job_id,
    });

    expect((await owner.cli('jobs', 'apply', second.job_id, '--yes')).exitCode).toBe(0);
    expect(owner.read('a.txt')).toBe('two\n');
    expect((await client.call('job_list')).jobs.slice(0, 2)).toMatchObject([
      { job_id: second.job_id, title: 'Two files', draft: 'applied' },
      { job_id, draft: 'applied' },
    ]);
  });

  it('keeps what a cancelled job wrote, and passes on why the owner discarded it', async () => {
    const { job_id } = await client.call('job_start', { prompt: 'Half a job\nRUN:touch half.txt\nHOLD:half' });
    await owner.model.reached('half');
    const running = await client.call('job_get', { job_id, view: 'diff' });
    expect(running).toMatchObject({ state: 'running', text: '', next: expect.stringContaining('wait_seconds') });

    await client.call('job_cancel', { job_id });
    expect(await client.call('job_get', { job_id, wait_seconds: 60 })).toMatchObject({
      ...{ state: 'cancelled', title: 'Half a job', draft: { state: 'waiting' } },
      changes: { files: [{ path: 'half.txt' }] },
    });
    await owner.cli('jobs', 'discard', job_id, '--reason', 'Wrong file');
    expect((await client.call('job_get', { job_id })).draft).toEqual({ state: 'discarded', reason: 'Wrong file' });
  });

  it('throws the changes of a read job away, and names a refused host with the command that allows it', async () => {
    const job = await run(`RUN:touch read.txt; ${askProxyFor(['packages.invalid'])}\nSAY:Read it.`, { mode: 'read' });
    expect(job).toMatchObject({
      answer: 'Read it.',
      refused_hosts: ['packages.invalid'],
      allow_command: `bridge workspace allow ${owner.workspace} packages.invalid --home ${owner.home}`,
    });
    expect([job.changes, job.draft, existsSync(join(owner.workspace, 'read.txt'))]).toEqual([
      undefined,
      undefined,
      false,
    ]);
    expect((await client.refusal('job_get', { job_id: job.job_id, view: 'diff' })).message).toContain('thrown away');
  });

  it('pages a long answer, diff and list of steps, with nothing lost or repeated', async () => {
    const steps = Array.from(
      { length: 8 },
      (_, step) => `RUN:for i in $(seq 15); do printf 'é😀"%0300d\\n' ${step}; done`,
    );
    const files = 'RUN:seq 9000 > long.txt; for i in $(seq 60); do touch $i.txt; done';
    const job = await run([files, ...steps, 'BIG:50000'].join('\n'));
    expect(job).toMatchObject({ answer_truncated: true, changes: { added: 61, files_truncated: true } });

    const whole = async (view) => {
      const pages = await readPages(job.job_id, view);
      expect(pages.length).toBeGreaterThan(1);
      return pages.map(({ text }) => text).join('');
    };
    expect(await whole('answer')).toBe('x'.repeat(50_000));
    expect((await whole('diff')).trimEnd()).toBe(
      (await owner.cli('jobs', 'diff', job.job_id, '--raw')).stdout.trimEnd(),
    );
    const outputs = (await whole('steps')).matchAll(/│ é😀"0{299}(\d)/gu);
    expect(Array.from(outputs, ([, step]) => Number(step))).toEqual(steps.flatMap((_, step) => Array(15).fill(step)));
  });

  it('keeps a reply small when every list in it is long', async () => {
    const folder = `$i${'é'.repeat(100)}`;
    const files = `for i in $(seq 60); do mkdir ${folder}; touch ${folder}/AGENTS.md ${folder}/.env; done`;
    const hosts = Array.from({ length: 25 }, (_, index) => `${`${'h'.repeat(55)}.`.repeat(4)}host${index}.invalid`);
    const job = await run(`RUN:${files}; ${askProxyFor(hosts)}\nBIG:50000`);
    const { files: changed, review, not_applied, files_truncated } = job.changes;
    expect([job.refused_hosts.length, files_truncated]).toEqual([20, true]);
    for (const { length } of [changed, review, not_applied]) expect(length > 0 && length <= 50).toBe(true);
    expect(JSON.stringify(job, null, 2).length).toBeLessThan(40_000);

    const { db } = ownerOf(owner.home).owner;
    const kept = 'agent, state, caller, fingerprint, workspace, spec, max_runtime_seconds, created, finished, outcome';
    const copy = `INSERT INTO jobs (id, session_id, ${kept}) SELECT @id, @id, ${kept} FROM jobs WHERE id = @from`;
    for (let index = 10; index < 40; index++) db.run(copy, { id: `job_${index}`.padEnd(36, '0'), from: job.job_id });
    expect(await client.call('job_list')).toMatchObject({ jobs: { length: 30 }, truncated: true });
  });

  it.each([
    ['job_start', { prompt: 'go', mode: 'workspace-write' }, /must be read or draft/],
    ['job_start', { prompt: 'go', agent: 'hermes' }, /not chosen that agent/],
    ['job_start', { prompt: 'go', workspace: 'other' }, /neither the name nor/],
    ['job_start', { prompt: 'go', follow_up: 'job_0' }, /no job with that id/],
    ['job_get', { job_id: 'job_0', view: 'raw' }, /summary, answer, diff, steps/],
  ])('refuses %s %j', async (tool, args, message) => {
    expect((await client.refusal(tool, args)).message).toMatch(message);
  });

  it("has a scope of its own, and hides one remote client's jobs from another", async () => {
    const { home, password } = oauthHome(owner.config);
    const { port, close } = await startHttp(home, { env: owner.env });
    closeLater(close);
    const signIn = async (scope) =>
      toolCalls(httpClient(port, (await new Visitor(port).signIn(password, { params: { scope } })).access_token));
    const [alice, bob, carol] = [await signIn('hermes:jobs'), await signIn('hermes'), await signIn('hermes:core')];

    const task = { prompt: 'SAY:mine', request_id: 'same', wait_seconds: 60 };
    const { job_id } = await alice.call('job_start', task);
    for (const tool of ['job_get', 'job_cancel', 'codex_task_result'])
      expect((await bob.refusal(tool, { job_id })).code).toBe('not_found');
    for (const [tool, args] of Object.entries(READERS))
      expect((await bob.refusal(tool, { job_id, ...args })).message).toBe('There is no job with that id.');
    expect((await bob.refusal('job_start', { prompt: 'go', follow_up: job_id })).code).toBe('not_found');
    expect([await bob.call('job_list'), await bob.call('codex_recent_tasks')]).toEqual([{ jobs: [] }, { jobs: [] }]);
    expect((await alice.call('job_list')).jobs).toMatchObject([{ job_id }]);
    await expect(carol.call('job_list')).rejects.toThrow();
    await expect(alice.call('codex_recent_tasks')).rejects.toThrow();
  });
});
