// From the owner's own settings to a plan without secrets, and to the request that the relay sends.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { presetPlanner } from '../../../../src/core/agents/acp/preset-planner.js';
import { runner } from '../../../../src/core/agents/acp/runner.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { becomeOwner, KEY } from '../draft/support.js';

const json = JSON.stringify;
const GENERATE = '/v1beta/models/m:streamGenerateContent';

function ownerWith(files, env = {}) {
  const HOME = scratch(files);
  becomeOwner({ HOME, PATH: process.env.PATH, ...env });
  return HOME;
}

const planOf = (name, choice = {}) => presetPlanner(name).plan('/bin/true', choice);

async function sent(plan, path) {
  const { url, headers } = await runner.route(plan).upstream(path);
  return { url: url.href, ...headers };
}

it.each([
  ['as they are written', (text) => text],
  ['with a BOM, CRLF and blank lines', (text) => `\uFEFF${text.replaceAll('\n', '\r\n\r\n')}`],
])("reads Gemini CLI's files %s, and a changed key at once", async (_case, saved) => {
  const home = ownerWith({
    '.gemini/.env': saved(`export GEMINI_API_KEY="${KEY}"\n# ключ\n`),
    '.gemini/settings.json': saved(
      '{\n// 模型\n"model": { "name": "m" },\n"context": { "fileName": ["RULES.md", ".env"] }\n}\n',
    ),
    '.gemini/RULES.md': '',
  });
  const plan = await planOf('gemini');
  expect(plan).toMatchObject({ model: 'm', shares: [{ inHome: '.gemini/RULES.md' }] });
  expect(json(plan)).not.toContain(KEY);
  const url = `https://generativelanguage.googleapis.com${GENERATE}`;
  expect(await sent(plan, GENERATE)).toEqual({ url, 'x-goog-api-key': KEY });
  writeFiles(home, { '.gemini/.env': 'GEMINI_API_KEY=other' });
  expect((await sent(plan, GENERATE))['x-goog-api-key']).toBe('other');
});

it("gives each of Qwen Code's models its own provider, and keeps their secrets out of the plan", async () => {
  const generationConfig = { timeout: 5, customHeaders: { 'X-Team': '$TEAM' }, extra_body: { api_key: KEY } };
  const modelProviders = {
    openai: [
      { id: 'coder', baseUrl: 'https://first.example/v1', envKey: 'OTHER' },
      { id: 'coder', baseUrl: 'https://picked.example/api/v4', envKey: 'PLAN_KEY', generationConfig },
    ],
    work: [{ id: 'sonnet', baseUrl: 'https://work.example/v1/' }],
    'vertex-ai': [{ id: 'far' }],
  };
  const model = { name: 'coder', baseUrl: 'https://picked.example/api/v4', reasoningEffort: 'low' };
  const settings = { modelProviders, providerProtocol: { work: 'anthropic' }, model, env: { PLAN_KEY: KEY } };
  ownerWith(
    {
      '.qwen/settings.json': json({ ...settings, security: { auth: { selectedType: 'openai' } } }),
      '.env/bin/python': '',
    },
    { TEAM: 'team-secret', ANTHROPIC_API_KEY: 'from-the-shell' },
  );
  expect(await presetPlanner('qwen').models('/bin/true')).toEqual(['coder', 'sonnet']);
  const usual = await planOf('qwen');
  expect(usual.effort).toBe('low');
  expect(json(usual)).toContain('"timeout":5');
  expect(json(usual)).not.toMatch(new RegExp(`${KEY}|team-secret|picked`));
  expect(await sent(usual, '/chat/completions')).toEqual({
    url: 'https://picked.example/api/v4/chat/completions',
    authorization: `Bearer ${KEY}`,
    'x-team': 'team-secret',
  });
  const other = await planOf('qwen', { model: 'sonnet' });
  expect(await sent(other, '/v1/messages')).toEqual({
    url: 'https://work.example/v1/messages',
    'x-api-key': 'from-the-shell',
  });
  const { calls } = runner.route(usual);
  expect(['POST /v1/chat/completions', 'POST /v1/files', 'POST /v1/messages'].map((call) => calls.test(call))).toEqual([
    true,
    false,
    false,
  ]);
});

const googleLogin = json({ security: { auth: { selectedType: 'oauth-personal' } } });

it.each([
  ['gemini', {}, {}, {}, /has no key: GEMINI_API_KEY/],
  [
    'gemini',
    { '.gemini/settings.json': googleLogin },
    { GEMINI_API_KEY: KEY },
    {},
    /oauth-personal, which cannot be relayed/,
  ],
  ['gemini', { '.gemini/settings.json': '{\n"a": }' }, {}, {}, /settings.json is not a valid JSON object, at line 2/],
  ['gemini', {}, { GEMINI_API_KEY: KEY }, { effort: 'high' }, /no setting for effort/],
  ['qwen', {}, { OPENAI_API_KEY: KEY }, {}, /has no model/],
  [
    'qwen',
    {},
    { OPENAI_API_KEY: KEY, OPENAI_MODEL: 'm', OPENAI_BASE_URL: 'localhost' },
    {},
    /not an http or https URL/,
  ],
])('says why %s is not ready with %j', async (name, files, env, choice, message) => {
  ownerWith(files, env);
  await expect(planOf(name, choice)).rejects.toThrow(message);
});

it('says which Node an agent needs, if none is new enough', async () => {
  const files = {
    'agent/package.json': json({ engines: { node: '>=99' } }),
    'agent/bin/qwen': '#!/usr/bin/env node\n',
  };
  const program = join(ownerWith(files), 'agent/bin/qwen');
  chmodSync(program, 0o755);
  await expect(presetPlanner('qwen').models(program)).rejects.toThrow(
    /^Qwen Code needs Node >=99.0.0, and the bridge found only v\d/,
  );
});
