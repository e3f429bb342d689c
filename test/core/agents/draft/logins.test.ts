// Where each agent's credential is found. A route is only asked for a real provider's address, and nothing is sent there.
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { draftAgents, draftReadiness } from '../../../../src/core/agents/drafts/agents.js';
import { Bridge } from '../../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../../src/core/base/home.js';
import { CODEX, writeCodexConfig } from '../../../support/codex.js';
import { HERMES, hermesMissing, writeHermesConfig } from '../../../support/hermes.js';
import { listen, sendJson } from '../../../support/loopback.js';
import { describeUnless } from '../../../support/needs.js';
import { OPENCODE, writeOpenCodeConfig } from '../../../support/opencode.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { becomeOwner, KEY, newConversation, planFor, runTurn } from './support.js';

const { codex, opencode, hermes } = draftAgents();
const BASE = 'https://models.example/v1';
const BEARER = { authorization: `Bearer ${KEY}` };

async function routeOf(agent, program, choice) {
  const plan = await planFor(agent, program, choice);
  expect(JSON.stringify(plan)).not.toContain(KEY);
  const route = (await agent.runner()).runner.route(plan);
  return async (path) => {
    const { url, headers } = await route.upstream(path);
    return [url.href, headers];
  };
}

function readiness(agent, config) {
  return draftReadiness(agent, new Bridge(locateHome(scratch({ 'bridge-config.json': JSON.stringify(config) }))));
}

/** A provider that notes each turn and refuses it. */
async function notingProvider() {
  const turns = [];
  const { url, close } = await listen(async (request, response) => {
    if (request.method === 'POST')
      turns.push({ url: request.url, headers: request.headers, body: await text(request) });
    sendJson(response, 400, { error: { message: 'noted' } });
  });
  onTestFinished(close);
  return { url, turns };
}

describe('Codex', () => {
  const custom = (entry) => ({
    model_provider: 'own',
    model_providers: { own: { name: 'own', base_url: BASE, ...entry } },
  });
  const builtIn = { model_provider: 'openai' };

  function own(config, auth, variables) {
    const env = writeCodexConfig(scratch(), BASE, { config });
    if (auth) writeFiles(env.CODEX_HOME, { 'auth.json': JSON.stringify(auth) });
    becomeOwner({ ...env, ...variables });
    return env;
  }

  it.each([
    ['auth.json', builtIn, { OPENAI_API_KEY: KEY }, {}, ['https://api.openai.com/v1/responses', BEARER]],
    ['CODEX_API_KEY', builtIn, null, { CODEX_API_KEY: KEY }, ['https://api.openai.com/v1/responses', BEARER]],
    ['env_key', custom({ env_key: 'OWN' }), null, { OWN: KEY }, [`${BASE}/responses`, BEARER]],
    ['a literal token', custom({ experimental_bearer_token: KEY }), null, {}, [`${BASE}/responses`, BEARER]],
    ['a header', custom({ http_headers: { 'api-key': KEY } }), null, {}, [`${BASE}/responses`, { 'api-key': KEY }]],
    ['the query', custom({ query_params: { key: KEY } }), null, {}, [`${BASE}/responses?key=${KEY}`, {}]],
    ['nowhere, for a provider that asks for none', custom({}), { OPENAI_API_KEY: KEY }, {}, [`${BASE}/responses`, {}]],
  ])('takes its key from %s', async (_place, config, auth, variables, expected) => {
    own(config, auth, variables);
    expect(await (await routeOf(codex, CODEX))('/responses')).toEqual(expected);
  });

  it('runs on the key in auth.json, with the instructions that a setting names', async () => {
    const { url, turns } = await notingProvider();
    const config = { ...builtIn, openai_base_url: `${url}/v1`, model_instructions_file: 'mine.md' };
    writeFiles(own(config, { OPENAI_API_KEY: KEY }).CODEX_HOME, { 'mine.md': 'Be brief.' });
    const { seen, strays } = await runTurn(codex, await planFor(codex, CODEX), newConversation(), 'Hello.');
    expect(turns).toMatchObject([
      { url: '/v1/responses', headers: BEARER, body: expect.stringContaining('Be brief.') },
    ]);
    expect([seen.includes(KEY), strays]).toEqual([false, []]);
  });

  it('lists the configured model first', async () => {
    own(builtIn, { OPENAI_API_KEY: KEY });
    const { models } = await readiness(codex, { codex: { binary: CODEX } });
    expect(models.slice(0, 2)).toEqual(['scripted', expect.stringMatching(/^gpt-/)]);
  });

  it.each([
    [{ ...builtIn, cli_auth_credentials_store: 'keyring' }, /"keyring"/, /= "file".*`codex login`/],
    [builtIn, /logged in neither/, /`codex login`/],
    [custom({ env_key: 'OWN' }), /OWN, which is not set/, /Set it/],
    [custom({ auth: { command: 'true' } }), /through a command/, /env_key/],
    [custom({ base_url: `ftp://${KEY}` }), /^The provider's address is not an http or https URL.$/, /Correct/],
  ])('is not ready with %j', async (config, reason, action) => {
    own(config);
    expect(await readiness(codex, { codex: { binary: CODEX } })).toEqual({
      ready: false,
      reason: expect.stringMatching(reason),
      action: expect.stringMatching(action),
    });
  });
});

describe('OpenCode', () => {
  function own(major, config, logins = {}, variables = {}) {
    const env = writeOpenCodeConfig(scratch(), BASE, { major, config });
    writeFiles(env.XDG_DATA_HOME, { 'opencode/auth.json': JSON.stringify(logins) });
    becomeOwner({ ...env, ...variables });
    return join(env.XDG_CONFIG_HOME, 'opencode');
  }

  it.each([KEY, '{env:OWN}', '{file:./key.txt}'])('takes its key from %s in a second config file', async (apiKey) => {
    const options = JSON.stringify({ apiKey, headers: { 'x-own': apiKey } });
    writeFiles(own(1, {}, {}, { OWN: KEY }), {
      'opencode.jsonc': `\uFEFF// Mine\r\n{"provider": {"scripted": {"options": ${options},}}}`,
      'key.txt': `${KEY}\n`,
    });
    const ask = await routeOf(opencode, OPENCODE[1]);
    expect(await ask('/chat/completions')).toEqual([`${BASE}/chat/completions`, { ...BEARER, 'x-own': KEY }]);
  });

  it.each([
    [1, { anthropic: { type: 'api', key: KEY } }, {}],
    [2, {}, { ANTHROPIC_API_KEY: KEY }],
  ])('runs version %i on a built-in provider', async (major, logins, variables) => {
    own(major, { enabled_providers: ['anthropic'] }, logins, variables);
    const plan = await planFor(opencode, OPENCODE[major], { model: 'anthropic/claude-sonnet-5' });
    expect(plan.source.catalogUrl).toBe('https://api.anthropic.com/v1');
    const { url, turns } = await notingProvider();
    plan.source.catalogUrl = `${url}/v1`;
    const { seen } = await runTurn(opencode, plan, newConversation(), 'Hello.');
    expect(turns[0]).toMatchObject({ url: expect.stringMatching(/^\/v1\/messages/), headers: { 'x-api-key': KEY } });
    expect(seen.includes(KEY)).toBe(false);
  });

  it("runs version 2 on a provider in that version's own form", async () => {
    const { url, turns } = await notingProvider();
    const settings = { baseURL: `${url}/v1`, apiKey: KEY };
    const scripted = { package: '@opencode/ai/providers/openai-compatible', settings, models: { scripted: {} } };
    own(2, { provider: undefined, providers: { scripted } });
    const { seen } = await runTurn(opencode, await planFor(opencode, OPENCODE[2]), newConversation(), 'Hello.');
    expect(turns[0]).toMatchObject({ url: '/v1/chat/completions', headers: BEARER });
    expect(seen.includes(KEY)).toBe(false);
  });

  it('neither lists nor plans the models of a browser login', async () => {
    const login = { type: 'oauth', access: KEY, refresh: KEY, expires: 9e12 };
    own(1, { enabled_providers: ['scripted', 'openai'] }, { openai: login }, { OPENAI_API_KEY: KEY });
    const { models } = await readiness(opencode, { opencode: { binary: OPENCODE[1] } });
    expect(models).toEqual(['scripted/scripted']);
    await expect(planFor(opencode, OPENCODE[1], { model: 'openai/gpt-5.5' })).rejects.toThrow(/through a browser/);
  });
});

describeUnless(hermesMissing, 'Hermes', () => {
  function own(model, dotEnv = '') {
    const config = { model: { base_url: undefined, api_key: undefined, ...model } };
    const env = writeHermesConfig(scratch(), BASE, { config });
    writeFiles(env.HERMES_HOME, { '.env': dotEnv });
    becomeOwner(env);
    return env.HERMES_HOME;
  }

  it("takes a built-in provider's key from .env, and follows a change", async () => {
    const home = own({ provider: 'deepseek' }, `DEEPSEEK_API_KEY=${KEY}\n`);
    const ask = await routeOf(hermes, HERMES);
    expect(await ask('/chat/completions')).toEqual(['https://api.deepseek.com/v1/chat/completions', BEARER]);
    writeFiles(home, { '.env': 'DEEPSEEK_API_KEY=another-decoy\n' });
    expect((await ask('/chat/completions'))[1]).toEqual({ authorization: 'Bearer another-decoy' });
  });

  it('runs on a provider that speaks the Responses API', async () => {
    const { url, turns } = await notingProvider();
    const custom_providers = [{ name: 'own', base_url: `${url}/v1`, api_key: KEY, api_mode: 'codex_responses' }];
    const model = { provider: 'custom:own', base_url: undefined, api_key: undefined };
    becomeOwner(writeHermesConfig(scratch(), BASE, { config: { model, custom_providers } }));
    await runTurn(hermes, await planFor(hermes, HERMES), newConversation(), 'Hello.');
    expect(turns[0]).toMatchObject({ url: '/v1/responses', headers: BEARER });
  });

  it("is found behind its installer's shell script", async () => {
    own({ base_url: BASE, api_key: KEY });
    const folder = scratch({ hermes: `#!/usr/bin/env bash\nunset PYTHONPATH\nexec "${HERMES}" "$@"\n` });
    expect(await planFor(hermes, join(folder, 'hermes'))).toMatchObject({ model: 'scripted' });
  });

  it.each([
    [{ provider: 'deepseek' }, '', /deepseek/],
    [{ provider: 'anthropic' }, `ANTHROPIC_TOKEN=sk-ant-oat01-${KEY}`, /cannot be relayed/],
  ])('is not ready with %j', async (model, dotEnv, reason) => {
    own(model, dotEnv);
    const found = await readiness(hermes, { worker: { hermes_binary: HERMES } });
    expect(found).toMatchObject({ ready: false, reason: expect.stringMatching(reason) });
  });
});
