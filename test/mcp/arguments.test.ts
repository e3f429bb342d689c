// Arguments as models and people really give them, in the built product.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { withoutBlanks } from '../../src/mcp/given.js';
import { TOOLSETS } from '../../src/toolsets/toolsets.js';
import { seedJob, withWriteJobs } from '../commands/jobs/support.js';
import { writeHome } from '../support/bridge.js';
import { ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serve, withFakeHermes } from '../support/setups.js';
import { EVERYTHING, installation } from '../toolsets/operator/support.js';

const jobs = await withWriteJobs();
const { client } = jobs;
const machine = installation(EVERYTHING);
const operator = await serve(machine.home, { env: machine.env });

describe.each(Object.keys(TOOLSETS))('every tool of %s', (toolset) => {
  it('gives each argument one type', () => {
    const file = toolset === 'core' ? 'tools-33' : `toolset-${toolset}`;
    const { tools } = JSON.parse(readFileSync(join(ROOT, `manifests/${file}.json`), 'utf8'));
    const others = tools.flatMap(({ name, inputSchema }) =>
      Object.entries(inputSchema.properties)
        .filter(([, schema]) => typeof schema.type !== 'string' || schema.default === null)
        .map(([argument]) => `${name}.${argument}`),
    );
    // A value of config.yaml really can be of any type.
    expect(others).toEqual(toolset === 'operator' ? ['hermes_config_set.value'] : []);
  });

  it('reads null and "" for an optional argument as not given, and leaves a required one as it is', async () => {
    for (const { name, input } of (await TOOLSETS[toolset].load()).tools) {
      const names = Object.keys(input.shape);
      const required = input.safeParse({}).error?.issues.map(({ path }) => path[0]) ?? [];
      const kept = (blank) => Object.keys(withoutBlanks(input, Object.fromEntries(names.map((key) => [key, blank]))));
      expect(kept(null), name).toEqual(required);
      expect(kept(''), name).toEqual(
        name === 'hermes_skill_diff' ? ['name', 'proposed_content', 'new_string'] : required,
      );
    }
  });
});

describe('blank arguments', () => {
  it.each([null, ''])('start a Codex job and a Hermes run when they are %j', async (blank) => {
    const unused = { context_id: blank, model: blank, wait_seconds: blank };
    const codex = { ...unused, mode: blank, reasoning_effort: blank, request_id: blank, resume_job_id: blank };
    const { job_id } = await client.call('codex_submit_task', {
      ...codex,
      prompt: 'SAY:hi',
      workspace: jobs.project(),
    });
    const page = { job_id, offset: blank, max_chars: blank, view: blank, wait_seconds: 60 };
    expect(await client.call('codex_task_result', page)).toMatchObject({ answer: 'hi', mode: 'read-only' });

    const { bridge } = await withFakeHermes({ autoComplete: true });
    const hermes = { ...unused, session_id: blank, provider: blank, model_options: { service_tier: blank } };
    const run = await bridge.call('hermes_submit_task', { ...hermes, prompt: 'go', request_id: 'one' });
    expect(run).toMatchObject({ requested_model: null, requested_model_options: null });
  });

  it('keep their meaning as a file, a replacement or a value, and never turn a plan into a change', async () => {
    const write = { path: 'notes.txt', content: '' };
    expect((await operator.call('hermes_write_file', { ...write, dry_run: '' })).dry_run).toBe(true);
    await operator.call('hermes_patch', { path: 'notes.txt', old_string: 'one\n', new_string: '', dry_run: false });
    expect(machine.read('project/notes.txt')).toBe('two\n');
    await operator.call('hermes_write_file', { ...write, dry_run: false });
    expect(machine.read('project/notes.txt')).toBe('');
    const set = await operator.call('hermes_config_set', { key_path: 'agent.max_turns', value: null, dry_run: false });
    expect(set).toMatchObject({ before: 90, after: null });

    const diff = (args) => operator.call('hermes_skill_diff', { name: 'greet', profile: '', file_path: '', ...args });
    expect((await diff({ proposed_content: '', old_string: '', new_string: '' })).proposed_len).toBe(0);
    expect((await diff({ proposed_content: '', old_string: ' hello', new_string: '' })).diff).toContain('+Say.');
  });
});

describe('an unknown argument', () => {
  it('is named in the reply of a job that runs without it', async () => {
    const args = {
      prompt: 'SAY:hi',
      workspace: jobs.project(),
      sandbox: 'workspace-write',
      cwd: null,
      wait_seconds: 60,
    };
    const { content, structuredContent } = await client.reply('codex_submit_task', args);
    const message = expect.stringMatching(/^Unknown arguments were ignored: sandbox\. This tool takes .*\bmode\b/);
    expect(structuredContent).toMatchObject({
      status: 'completed',
      mode: 'read-only',
      warnings: [{ code: 'unknown_argument', message }],
    });
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  });

  it('is named in a failure and in a reply of prose, briefly however many there are', async () => {
    const failure = await client.reply('codex_submit_task', { prompt: 'go', cwd: '/' });
    expect(failure.content[0].text).toMatch(/workspace is missing.*ignored: cwd\./s);
    const many = Object.fromEntries(['x'.repeat(50_000), '\x1b[2J', ...'abcdefg'].map((name) => [name, 1]));
    const { content } = await operator.reply('hermes_skill_list', many);
    expect(content[0].text).toMatch(/greet.*ignored: a, b, c, d, e, 4 not shown\. This tool takes offset\.$/s);
  });
});

it('warns that a follow-up to a write job is read-only, at once and in its result', async () => {
  const follow = { prompt: 'SAY:again', resume_job_id: await jobs.run(jobs.project(), 'SAY:first') };
  const warned = { mode: 'read-only', warnings: [{ code: 'follow_up_read_only' }] };
  const reply = await client.call('codex_submit_task', follow);
  expect(reply).toMatchObject(warned);
  expect(await client.call('codex_task_result', { job_id: reply.job_id, wait_seconds: 60 })).toMatchObject(warned);
  expect((await jobs.cli('jobs', 'show', reply.job_id)).stdout).toContain('This follow-up is read-only');
  const writing = await client.call('codex_submit_task', { ...follow, mode: 'workspace-write' });
  expect([writing.mode, writing.warnings]).toEqual(['workspace-write', undefined]);
});

describe('a path', async () => {
  const [composed, decomposed] = ['caf\u00e9', 'cafe\u0301'];
  const path = scratch({
    'a.js': 'a',
    'lib/b.js': 'b',
    'prod.env': 'secret',
    'terraform.tfvars': 'secret',
    [`${decomposed}/${composed}.txt`]: 'accents',
    [`${decomposed}/bridge-config.json`]: '{}',
    [`${decomposed}/state/prompt`]: 'secret',
    [`twins/${composed}`]: 'composed',
    [`twins/${decomposed}`]: 'decomposed',
  });
  const hands = await serve(writeHome(scratch(), { hands: { enabled: true, workspaces: [{ name: 'w', path }] } }));

  it.each([
    ['./a.js', 'a'],
    ['lib//./b.js', 'b'],
    [`${composed}/${decomposed}.txt`, 'accents'],
    [`twins/${composed}`, 'composed'],
    [`twins/${decomposed}`, 'decomposed'],
  ])('such as %s is read', async (path, content) => {
    expect(await hands.call('hands_read', { workspace: 'w', path })).toMatchObject({ content });
  });

  it.each([
    ['lib/', 'b.js'],
    ['./lib/', 'b.js'],
    ['./', 'a.js'],
    [`${composed}/`, `${composed}.txt`],
  ])('such as %s is listed', async (path, name) => {
    expect((await hands.call('hands_list', { workspace: 'w', path })).entries[0].name).toBe(name);
  });

  it('in the other Unicode form names a workspace, and a file of the operator', async () => {
    const project = jobs.project({ [`${decomposed}/a`]: '' });
    const job_id = await jobs.run(`${project}/${composed}/`, 'SAY:hi');
    expect((await client.call('codex_task_status', { job_id })).workspace).toBe(join(project, decomposed));

    for (const name of [decomposed, composed])
      await operator.call('hermes_write_file', { path: `${name}.txt`, content: name, dry_run: false });
    expect(machine.read(`project/${decomposed}.txt`)).toBe(composed);
  });

  it.each(['./prod.env', 'prod.env/', 'prod.env/.', 'terraform.tfvars', `${composed}/state/prompt`])(
    'such as %s stays protected',
    async (path) => expect((await hands.refusal('hands_read', { workspace: 'w', path })).code).toBe('policy_denied'),
  );
});

describe('a short id', () => {
  const long = (start) => start.padEnd(start.indexOf('_') + 33, '0');

  it('names the job that the terminal printed it for', async () => {
    const job_id = await jobs.run(jobs.project(), 'SAY:first');
    const [short] = (await jobs.cli('jobs', 'list')).stdout.match(/codex_\w+/);
    expect(short).toHaveLength(14);
    expect(await client.call('codex_task_result', { job_id: short })).toMatchObject({ job_id, answer: 'first' });
    const next = { prompt: 'SAY:second', resume_job_id: short, wait_seconds: 60 };
    expect((await client.call('codex_submit_task', next)).answer).toBe('second');
  });

  it("names a Hermes run by its job's id", async () => {
    seedJob(jobs.owner, long('hermes_12345678'), { agent: 'hermes', nativeId: 'run_1' });
    expect((await client.call('hermes_task_status', { run_id: 'hermes_12345678' })).run_id).toBe('run_1');
    seedJob(jobs.owner, long('hermes_87654321'), { agent: 'hermes' });
    expect((await client.refusal('hermes_task_status', { run_id: 'hermes_87654321' })).code).toBe('not_found');
  });

  it("is refused if it is too short, fits two jobs or is another agent's", async () => {
    for (const start of ['codex_aaaaaaaa1', 'codex_aaaaaaaa2', 'codex_bbbbbbbb']) seedJob(jobs.owner, long(start));
    seedJob(jobs.owner, long('job_cccccccc'), { agent: 'ask' });
    const codeFor = async (job_id) => (await client.refusal('codex_task_status', { job_id })).code;
    expect(await codeFor('codex_aaaaaaaa')).toBe('invalid_argument');
    for (const id of ['codex_bbbbbbb', 'codex_b*', 'job_cccccccc']) expect(await codeFor(id), id).toBe('not_found');
  });
});
