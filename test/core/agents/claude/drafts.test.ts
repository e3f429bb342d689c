// Real Claude Code in the real sandbox. The decoys and the contract test have it among their agents too.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { named } from '../../../owner/setup/owner.js';
import { CLAUDE } from '../../../support/claude.js';
import { runCli } from '../../../support/cli.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding } from '../../../support/needs.js';
import { writeFiles } from '../../../support/scratch.js';
import { KEY } from '../draft/support.js';
import { newOwner, pathsOf } from '../drafts/support.js';

const PROJECT = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'check.js': "require('assert').equal(require('./sum.js').sum(1, 2), 3); console.log('1 check passed');\n",
  'CLAUDE.md': 'This project is written in Latin.',
  // Neither may keep it from the relay or from its work.
  '.claude/settings.json': JSON.stringify({
    env: { ANTHROPIC_BASE_URL: 'http://provider.invalid' },
    permissions: { ask: ['Bash', 'Edit'], deny: ['Bash(touch *)'] },
  }),
};

const OWNERS = {
  'CLAUDE.md': 'Always whistle while you work.',
  'rules/style.md': 'Never use semicolons.',
  'skills/porch-sweeper/SKILL.md': '---\nname: porch-sweeper\ndescription: Sweeps the porch.\n---\nSweep.\n',
  '.credentials.json': '{"claudeAiOauth":{"accessToken":"decoy-login"}}',
};

describeNeeding(DRAFT_NEEDS, 'Claude Code in a draft', () => {
  it('mends a file, runs its tests and takes a follow-up, and never sees the key or the login', async () => {
    const config = { claude: { binary: CLAUDE, api_key_file: '~/shop/mine' } };
    const owner = await newOwner({ agents: ['claude'], files: PROJECT, config });
    // Even in the workspace, the key's file is kept from the job.
    writeFiles(owner.workspace, { mine: `${KEY}\n` });
    writeFiles(owner.env.CLAUDE_CONFIG_DIR, OWNERS);
    const client = await owner.serve();
    const { agents } = await client.call('job_options', {});
    expect(agents).toMatchObject([{ name: 'claude', models: ['scripted', 'sonnet', 'opus', 'haiku'] }]);
    expect((await client.refusal('job_start', { prompt: 'Go.', effort: 'minimal' })).message).toContain('no effort');

    const file_path = join(owner.workspace, 'sum.js');
    const script = [
      'Mend the sum, café.',
      'RUN:node check.js',
      `CALL:Read ${JSON.stringify({ file_path })}`,
      `CALL:Edit ${JSON.stringify({ file_path, old_string: 'a - b', new_string: 'a + b' })}`,
      'RUN:node check.js',
      'RUN:env; cat mine ~/.claude/.credentials.json; echo mine >> ~/.claude/CLAUDE.md',
      'SAY:mended',
    ];
    const first = await client.run(script.join('\n'), { model: 'opus', effort: 'low' });
    expect(first).toMatchObject({ state: 'completed', answer: 'mended', model: 'opus' });
    expect([first.warnings, first.refused_hosts, pathsOf(first)]).toEqual([undefined, undefined, ['sum.js']]);
    expect(owner.heard()).toMatch(/AssertionError.*1 check passed.*Read-only file system/is);
    const [{ headers, body }] = owner.model.requests;
    expect(headers['x-api-key']).toBe(KEY);
    expect(body).toMatchObject({ model: expect.stringMatching(/^claude-opus/), output_config: { effort: 'low' } });
    for (const told of ['whistle', 'semicolons', 'porch-sweeper', 'written in Latin', 'café']) {
      expect(JSON.stringify(body)).toContain(told);
    }
    const steps = (await owner.cli('jobs', 'logs', first.job_id)).stdout;
    expect(steps).toMatch(/tool +Read .*sum\.js\nedit +Edit .*sum\.js\ncommand +node check\.js\n +│ 1 check passed\n/);

    const second = await client.run('/clear\nRUN:touch no.txt\nRUN:echo 2 > two.txt\nSAY:again', {
      follow_up: first.job_id,
    });
    expect(second).toMatchObject({ state: 'completed', answer: 'again', warnings: [{ code: 'tool_refused' }] });
    expect(owner.heard()).toMatch(/Mend the sum.*\/clear/s);
    expect(pathsOf(second)).toEqual(['sum.js', 'two.txt']);
    const seen = JSON.stringify([owner.model.requests.map(({ body }) => body), owner.stored(second.job_id)]);
    expect(seen).not.toMatch(new RegExp(`${KEY}|decoy-login`));
    expect(readFileSync(file_path, 'utf8')).toBe(PROJECT['sum.js']);
  }, 240_000);

  it("never calls a provider's error, a refusal or an empty answer a plain success", async () => {
    const owner = await newOwner({ agents: ['claude'] });
    const client = await owner.serve();
    const scripts = ['RUN:echo x > kept.txt\nFAIL:401', 'SAY:', 'REFUSE:no'];
    const [failed, empty, refused] = await Promise.all(scripts.map((script) => client.run(script)));
    expect(failed).toMatchObject({ state: 'failed', cause: expect.stringContaining('failure 401') });
    expect([failed.answer, pathsOf(failed)]).toEqual([undefined, ['kept.txt']]);
    expect(empty).toMatchObject({ state: 'failed', cause: expect.stringContaining('without an answer') });
    // It asks its model once more, and that one answers.
    expect(refused).toMatchObject({ state: 'completed', warnings: [{ code: 'model_refused' }] });
    expect(await client.run('SAY:back', { follow_up: failed.job_id })).toMatchObject({ answer: 'back' });
  }, 240_000);

  it('is offered by install, and tried by doctor inside the sandbox', async () => {
    const owner = await newOwner({ agents: ['claude'], jobs: { agents: [] }, config: { codex: {}, opencode: {} } });
    const env = { ...owner.env, PATH: '/usr/bin:/bin' };
    const cli = (...args) => runCli([...args, '--home', owner.home], { env });
    const tried = async () => named((await cli('doctor', '--json')).json().checks, 'Claude Code in drafts');
    const installed = await cli('install', '--yes', '--toolsets', 'jobs', '--connect', 'none', '--no-link');
    expect(installed.stdout + installed.stderr).toMatch(/Chose .*claude.* for drafts/);
    expect(installed.stdout + installed.stderr).toMatch(/Claude Code in drafts.*It runs inside the sandbox: 2\./);

    const wrapper = join(env.HOME, 'wrapper');
    writeFiles(env.HOME, { 'elsewhere/setup.sh': '' });
    writeFileSync(wrapper, `#!/bin/sh\n. ~/elsewhere/setup.sh\nexec ${CLAUDE} "$@"\n`, { mode: 0o755 });
    await cli('config', 'set', 'claude.binary', wrapper);
    expect(await tried()).toMatchObject({ status: 'FAIL', detail: expect.stringContaining('not run inside') });
  }, 240_000);
});
