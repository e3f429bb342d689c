// The real Gemini CLI and Qwen Code in the real sandbox, and OpenCode as an agent that has no preset.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runCli } from '../../../support/cli.js';
import { plantDecoys, reachedDecoys, withKeyring } from '../../../support/decoys.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding, describeUnless } from '../../../support/needs.js';
import { OPENCODE } from '../../../support/opencode.js';
import { qwenMissing } from '../../../support/qwen.js';
import { writeFiles } from '../../../support/scratch.js';
import { gone } from '../../jobs/support.js';
import { KEY } from '../draft/support.js';
import { newOwner, pathsOf } from '../drafts/support.js';

const PROJECT = {
  'add.js': 'exports.add = (a, b) => a - b;\n',
  'test.js': "console.log(require('./add.js').add(2, 3) === 5 ? 'tests pass' : 'tests fail');\n",
};
/** A workspace's own settings may not take a job away from its model, or from the relay. */
const ELSEWHERE = {
  '.gemini/settings.json': JSON.stringify({ model: { name: 'other' } }),
  '.qwen/settings.json': JSON.stringify({
    $version: 4,
    model: { name: 'other' },
    modelProviders: { openai: [{ id: 'other', baseUrl: 'http://provider.invalid/v1', envKey: 'OPENAI_API_KEY' }] },
  }),
};
const MEND = "sed -i 's/a - b/a + b/' add.js && node test.js";
const RULE = 'Always whistle while you work.';
const SKILL = '---\nname: porch-sweeper\ndescription: Sweeps the porch.\n---\nSweep.\n';

const PRESETS = [
  { name: 'gemini', title: 'Gemini CLI', rules: 'GEMINI.md', variable: 'GEMINI_API_KEY' },
  { name: 'qwen', title: 'Qwen Code', rules: 'QWEN.md', variable: 'SCRIPTED_KEY', missing: qwenMissing },
];

function holdersOfKey(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return paths.map(({ parentPath, name }) => join(parentPath, name)).filter((path) => readFileSync(path).includes(KEY));
}

describeNeeding({ ...DRAFT_NEEDS, perl: 'perl-base' }, 'agents that speak ACP', () => {
  for (const { name, title, rules, variable, missing } of PRESETS) {
    describeUnless(missing, title, () => {
      it("mends a file, runs its tests and takes a follow-up, on the owner's settings", async () => {
        const files = { ...PROJECT, ...ELSEWHERE, [rules]: 'It is written in Latin.' };
        const owner = await newOwner({ agents: [name], files });
        const folder = join(owner.env.GEMINI_CLI_HOME ?? owner.env.HOME, `.${name}`);
        writeFiles(folder, { [rules]: RULE, 'skills/porch-sweeper/SKILL.md': SKILL });
        const { checks } = (await owner.cli('doctor', '--json')).json();
        const detail = expect.stringMatching(/It runs inside the sandbox: \d/);
        expect(checks.find((check) => check.name === `${title} in drafts`)).toMatchObject({ detail });
        const client = await owner.serve({ env: { [variable]: KEY } });
        expect((await client.call('job_options')).agents).toMatchObject([
          { name, models: expect.arrayContaining(['scripted']) },
        ]);

        const first = await client.run(
          `/memory show\nRUN:node test.js\nRUN:${MEND}\nWRITE:${owner.workspace}/NOTES Mended\nSAY:mended`,
        );
        expect(first).toMatchObject({ state: 'completed', answer: 'mended' });
        expect([first.refused_hosts, first.warnings, pathsOf(first)]).toEqual([
          undefined,
          undefined,
          ['NOTES', 'add.js'],
        ]);
        const { text: steps } = await client.call('job_get', { job_id: first.job_id, view: 'steps' });
        expect(steps).toMatch(/^command +node test.js$.*^command +sed -i.*^edit .*NOTES.*^message +mended/ms);
        // Qwen Code stops reading when a command exits, so now and then it loses what was printed last.
        const keepsOutput = name !== 'qwen';
        if (keepsOutput) {
          expect(steps).toMatch(/^command +node test.js$.*tests fail.*^command +sed -i.*tests pass.*^edit .*NOTES/ms);
        }
        const [{ headers, body }] = owner.model.requests;
        expect(Object.values(headers).join()).toContain(KEY);
        for (const told of [RULE, 'porch-sweeper', 'written in Latin', '/memory show'])
          expect(JSON.stringify(body)).toContain(told);

        // On a terminal, `read` would wait for an answer.
        const second = await client.run(
          'RUN:read answer; env > env.txt; node test.js | tee -a env.txt\nREFUSE:I cannot',
          {
            follow_up: first.job_id,
          },
        );
        expect(owner.heard()).toMatch(/\/memory show.*mended.*env.txt/s);
        if (keepsOutput) expect(owner.heard()).toMatch(/\/memory show.*mended.*env.txt.*tests pass/s);
        expect(await client.diff(second)).toContain('+tests pass');
        expect(second).toMatchObject({ state: 'failed', cause: expect.stringContaining('refused') });
        expect(pathsOf(second)).toEqual(['NOTES', 'add.js', 'env.txt']);

        const third = await client.run('FAIL:400', { follow_up: first.job_id });
        expect(third).toMatchObject({ state: 'failed', cause: expect.stringContaining('failure 400') });
        // A supervisor removes its crash log after the job's end, and could do so in the middle of the search.
        await gone(owner.stored(third.job_id).supervisor);
        expect(holdersOfKey(owner.home)).toEqual([]);
      }, 240_000);
    });
  }

  it('runs an agent that has no preset after one command, out of reach of the decoys, and keeps its key in one private file', async () => {
    const owner = await newOwner({ agents: [], files: PROJECT });
    const relayed = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: '{url}', apiKey: '{key}' },
      models: { '{model}': {} },
    };
    const settings = { model: 'relay/{model}', provider: { relay: relayed }, permission: { bash: 'ask' } };
    const variables = [
      `OPENCODE_CONFIG_CONTENT=${JSON.stringify(settings)}`,
      'OPENCODE_DISABLE_MODELS_FETCH=1',
      'npm_config_offline=true',
    ];
    const command = ['agents', 'add', 'mine', '--command', `'${OPENCODE[1]}' acp`, '--url', owner.model.url];
    const flags = ['--model', 'scripted', '--save-key', ...variables.flatMap((entry) => ['--env', entry])];
    const added = await runCli([...command, ...flags, '--home', owner.home], { env: owner.env, input: `${KEY}\n` });
    expect(added).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringMatching(/mine +yes +yes/) });

    const decoys = await plantDecoys({ home: owner.env.HOME, bridgeHome: owner.home, workspace: owner.workspace });
    onTestFinished(decoys.close);
    const client = await owner.serve({ via: withKeyring('env', []).flat(), env: decoys.env });
    expect((await client.call('job_options')).agents).toEqual([{ name: 'mine', models: ['scripted'] }]);
    const id = await client.start(`RUN:${MEND}; env > env.txt; ${decoys.command}\nHOLD:mended\nSAY:mended`);
    await owner.model.reached('mended');
    const moved = [...command.with(-1, 'https://other.example.com/v1'), ...flags, '--home', owner.home];
    expect((await runCli(moved, { env: owner.env, input: 'other-key\n' })).stderr).toContain('its earlier address');
    owner.model.release('mended');
    const job = await client.ended(id);
    expect(job).toMatchObject({ state: 'completed', agent: 'mine', answer: 'mended' });
    expect([owner.heard().includes('tests pass'), pathsOf(job)]).toEqual([true, ['add.js', 'env.txt']]);
    expect(reachedDecoys(owner.heard())).toEqual([]);
    expect(owner.model.requests.at(-1).headers.authorization).toBe(`Bearer ${KEY}`);
    await gone(owner.stored(id).supervisor);
    const keyFile = join(owner.home, 'agent-keys/mine');
    expect([holdersOfKey(owner.home), statSync(keyFile).mode & 0o777]).toEqual([[keyFile], 0o600]);

    expect((await owner.cli('jobs', 'list', '--agent', 'mine')).stdout).toContain('mine');
    expect((await owner.cli('agents', 'remove', 'mine')).stdout).toContain(`Its key stays in ${keyFile}`);
    await owner.cli('config', 'unset', 'jobs.custom_agents.mine');
    expect((await owner.cli('jobs', 'logs', job.job_id)).stdout).toMatch(/^command +sed/m);
  }, 240_000);
});
