// Each real agent, with a private home and only the relay's port.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { draftAgents } from '../../../../src/core/agents/drafts/agents.js';
import { CODEX, writeCodexConfig } from '../../../support/codex.js';
import { HERMES, hermesMissing, writeHermesConfig } from '../../../support/hermes.js';
import { describeUnless } from '../../../support/needs.js';
import { OPENCODE, writeOpenCodeConfig } from '../../../support/opencode.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { startScriptedModel } from '../../../support/scripted-model.js';
import { becomeOwner, KEY, newConversation, planFor, runTurn } from './support.js';

let model;

beforeAll(async () => {
  model = await startScriptedModel();
});
afterAll(() => model.close());

const SKILL = {
  'skills/porch-sweeper/SKILL.md': '---\nname: porch-sweeper\ndescription: Sweeps the porch.\n---\nSweep.\n',
};
const RULE = 'Always whistle while you work.';

function codexOwner() {
  const scripted = { name: 'scripted', base_url: model.url, env_key: 'SCRIPTED_KEY', stream_max_retries: 0 };
  const env = writeCodexConfig(scratch(), model.url, { config: { model_providers: { scripted } } });
  writeFiles(env.CODEX_HOME, { 'AGENTS.md': RULE, ...SKILL });
  return { ...env, SCRIPTED_KEY: KEY };
}

async function openCodeOwner(major) {
  const models = { scripted: { tool_call: true, variants: { high: { reasoningEffort: 'high' } } } };
  const provider = { scripted: { npm: '@ai-sdk/openai-compatible', options: { baseURL: model.url }, models } };
  const env = writeOpenCodeConfig(scratch(), model.url, { major, config: { provider } });
  writeFiles(join(env.XDG_CONFIG_HOME, 'opencode'), { 'AGENTS.md': RULE, ...SKILL });
  if (major === 1) {
    writeFiles(env.XDG_DATA_HOME, { 'opencode/auth.json': JSON.stringify({ scripted: { type: 'api', key: KEY } }) });
  } else {
    const login = {
      id: 'cred_1',
      integrationID: 'scripted',
      label: '',
      active: true,
      value: { type: 'key', key: KEY },
    };
    const options = { env, extendEnv: false, cwd: env.HOME, input: JSON.stringify([login]) };
    await execa(OPENCODE[2], ['auth', 'import', '--standalone'], options);
  }
  return env;
}

function hermesOwner() {
  const env = writeHermesConfig(scratch(), model.url, { config: { model: { api_key: KEY } } });
  writeFiles(env.HERMES_HOME, { 'SOUL.md': RULE, ...SKILL });
  return env;
}

const CASES = [
  { name: 'Codex', agent: draftAgents().codex, program: CODEX, owner: codexOwner },
  { name: 'OpenCode 1', agent: draftAgents().opencode, program: OPENCODE[1], owner: () => openCodeOwner(1) },
  { name: 'OpenCode 2', agent: draftAgents().opencode, program: OPENCODE[2], owner: () => openCodeOwner(2) },
  { name: 'Hermes', agent: draftAgents().hermes, program: HERMES, owner: hermesOwner, missing: hermesMissing },
];

for (const { name, agent, program, owner, missing } of CASES) {
  describeUnless(missing, name, () => {
    it('edits, runs, answers and takes a follow-up, and never sees the key', async () => {
      becomeOwner(await owner());
      const plan = await planFor(agent, program, { effort: 'high' });
      const conversation = newConversation({
        'AGENTS.md': 'This project is written in Latin.',
        'victim/file': '',
        'run_agent.py': 'raise SystemExit("The workspace was imported.")',
      });
      const inWorkspace = (file) => join(conversation.workspace, file);
      const command = 'printenv PATH | tee path.txt';
      const prompt = `First for ${name}, café.\nWRITE:${inWorkspace('notes.txt')} hello\nRUN:${command}\nRUN:env > env.txt\nRUN:rm -rf victim\nSAY:all done`;

      const first = await runTurn(agent, plan, conversation, prompt);
      expect(first).toMatchObject({ ending: { state: 'completed' }, answer: 'all done', strays: [] });
      expect(readFileSync(inWorkspace('notes.txt'), 'utf8')).toBe('hello\n');
      expect(readFileSync(inWorkspace('path.txt'), 'utf8')).toContain('/toolchain/bin');
      expect(readFileSync(inWorkspace('env.txt'), 'utf8')).toContain(`HOME=${conversation.home}`);
      expect(existsSync(inWorkspace('victim'))).toBe(false);
      expect(first.steps).toContainEqual(expect.objectContaining({ kind: 'edit' }));
      expect(first.steps).toContainEqual(
        expect.objectContaining({ kind: 'command', text: expect.stringContaining(command) }),
      );
      expect(JSON.stringify(first.launch)).not.toContain('First for');
      const [{ headers, body }] = model.requestsWith(`First for ${name}, café.`);
      expect(headers.authorization).toBe(`Bearer ${KEY}`);
      expect(body.reasoning_effort ?? body.reasoning?.effort).toBe('high');
      for (const told of [RULE, 'porch-sweeper', 'written in Latin']) expect(JSON.stringify(body)).toContain(told);

      const { session } = conversation;
      const second = await runTurn(agent, plan, conversation, `Second for ${name}.\nSAY:again`);
      expect(second).toMatchObject({ ending: { state: 'completed' }, answer: 'again' });
      expect(conversation.session).toBe(session);
      expect(model.requestsWith(`Second for ${name}.`)[0].text).toContain(`First for ${name}`);
      expect([first.seen.includes(KEY), second.seen.includes(KEY)]).toEqual([false, false]);
    }, 240_000);

    it.each([
      ["the provider's error", 'FAIL:400', {}, /failure 400/],
      ['a refusal', 'REFUSE:no', {}, /refus|filter|policy|blocked/i],
      ['an empty answer', 'SAY:', {}, /without an answer|empty/],
      // The relay keeps the budget, so the quickest agent stands for all.
      ...(name === 'Codex'
        ? [['a spent budget', 'RUN:true\nSAY:late', { limits: { bytes: 1000 } }, /used up its budget/]]
        : []),
    ])('fails on %s', async (_case, prompt, options, cause) => {
      becomeOwner(await owner());
      const { ending } = await runTurn(agent, await planFor(agent, program), newConversation(), prompt, options);
      expect(ending).toMatchObject({ state: 'failed', cause: expect.stringMatching(cause) });
    });
  });
}
