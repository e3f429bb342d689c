// Real Codex on a ChatGPT login, against a stand-in that rotates tokens.
import { appendFileSync } from 'node:fs';
import { globalAgent } from 'node:https';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { draftAgents } from '../../../../src/core/agents/drafts/agents.js';
import { ACCOUNT, startChatGpt } from '../../../support/chatgpt.js';
import { CODEX, writeCodexConfig } from '../../../support/codex.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { becomeOwner, newConversation, planFor, runTurn } from './support.js';

const { codex } = draftAgents();

async function subscriber({ seconds = 3600, compress = true, ...account } = {}) {
  const chatGpt = await startChatGpt(account);
  onTestFinished(chatGpt.close);
  const { origin, cert } = chatGpt;
  globalAgent.options.ca = cert;
  const config = {
    model: undefined,
    model_provider: 'openai',
    openai_base_url: `${origin}/backend-api/codex`,
    chatgpt_base_url: `${origin}/backend-api/`,
  };
  const folder = scratch({ 'ca.pem': cert });
  const env = {
    ...writeCodexConfig(folder, origin, { config }),
    CODEX_CA_CERTIFICATE: join(folder, 'ca.pem'),
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${origin}/oauth/token`,
  };
  writeFiles(env.CODEX_HOME, { 'auth.json': JSON.stringify(chatGpt.login(seconds)) });
  // The features are the file's last table. Node 20 cannot unpack what Codex compresses.
  appendFileSync(join(env.CODEX_HOME, 'config.toml'), `enable_request_compression = ${compress}\n`);
  becomeOwner(env);
  const args = [
    'exec',
    '--skip-git-repo-check',
    '--sandbox',
    'danger-full-access',
    '-c',
    'approval_policy="never"',
    '-',
  ];
  const outside = (cwd) => execa(CODEX, args, { env, extendEnv: false, cwd, input: 'Say hello.' });
  return { chatGpt, env, outside, plan: await planFor(codex, CODEX) };
}

/** Without the ids, times and home that differ between any two runs. */
function comparable(text, ...homes) {
  return homes
    .reduce((rest, home) => rest.replaceAll(home, 'HOME'), text)
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, 'ID')
    .replace(/\b\d{10}(\d{3}|\.\d+)?\b/g, '0');
}

async function bothTurns(options) {
  const { chatGpt, env, outside, plan } = await subscriber(options);
  const conversation = newConversation();
  await outside(conversation.workspace);
  const draft = await runTurn(codex, plan, conversation, 'Say hello.');
  expect(draft).toMatchObject({ ending: { state: 'completed' }, answer: 'hello', strays: [] });
  const clean = (text) => comparable(text, env.CODEX_HOME, join(conversation.home, '.codex'));
  return chatGpt.state.turns.map(({ headers, body }) => {
    const { connection, 'accept-encoding': accepts, 'content-length': length, ...ofMessage } = headers;
    return { headers: JSON.parse(clean(JSON.stringify(ofMessage))), body: clean(body.toString()) };
  });
}

it('sends the headers that it sends outside, with the region that an organisation is tied to', async () => {
  const [outside, inside] = await bothTurns({ tier: 'enterprise', region: 'us' });
  expect(inside.headers).toEqual(outside.headers);
  expect(inside.headers).toMatchObject({
    'chatgpt-account-id': ACCOUNT,
    'content-encoding': 'zstd',
    'x-openai-account-routing-override': 'us',
  });
});

it('sends the body that it sends outside', async () => {
  const [outside, inside] = await bothTurns({ compress: false });
  expect(JSON.parse(inside.body)).toEqual(JSON.parse(outside.body));
  expect(inside.body).toContain('Say hello.');
});

it.each([
  ['before they start', -10],
  ['under them', 3600],
])('keeps the owner logged in after three parallel jobs, when the token expires %s', async (_when, seconds) => {
  const { chatGpt, outside, plan } = await subscriber({ seconds });
  if (seconds > 0) chatGpt.expireUnder(3);

  const jobs = await Promise.all([1, 2, 3].map(() => runTurn(codex, plan, newConversation(), 'Say hello.')));

  expect(jobs.map(({ ending }) => ending)).toMatchObject(Array(3).fill({ state: 'completed' }));
  const { renewals, ended } = chatGpt.state;
  expect({ renewed: renewals > 0, ended }).toEqual({ renewed: true, ended: false });
  expect(chatGpt.state.issued.filter((token) => jobs.some(({ seen }) => seen.includes(token)))).toEqual([]);
  chatGpt.expire();
  expect((await outside(scratch())).stdout).toBe('hello');
  expect(chatGpt.state.renewals).toBeGreaterThan(renewals);
});

it('says to log in again when the login has ended', async () => {
  const { chatGpt, plan } = await subscriber({ seconds: -10 });
  chatGpt.state.ended = true;
  const { ending } = await runTurn(codex, plan, newConversation(), 'Say hello.');
  expect(ending).toMatchObject({ state: 'failed', cause: expect.stringContaining('`codex login`') });
});
