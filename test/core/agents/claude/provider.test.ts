import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runner } from '../../../../src/core/agents/claude/runner.js';
import { scratch } from '../../../support/scratch.js';
import { becomeOwner, KEY } from '../draft/support.js';

const LOGIN = { '.credentials.json': '{"claudeAiOauth":{"accessToken":"sk-ant-oat01-decoy"}}' };

async function upstreamFor(env, files = {}) {
  const folder = scratch({ ...LOGIN, ...files });
  becomeOwner(env);
  const source = { settingsFile: join(folder, 'settings.json'), keyFile: 'key' in files ? join(folder, 'key') : null };
  const { url, headers } = await runner.route({ source }).upstream('/v1/messages');
  return { url: url.href, headers };
}

it("takes a key to Anthropic's own address", async () => {
  const expected = { url: 'https://api.anthropic.com/v1/messages', headers: { 'x-api-key': KEY } };
  expect(await upstreamFor({ ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_USE_BEDROCK: '0' })).toEqual(expected);
  expect(await upstreamFor({ ANTHROPIC_AUTH_TOKEN: 'other' }, { key: `\uFEFF${KEY}\r\n\r\n` })).toEqual(expected);
});

it("prefers the settings' gateway, token and headers to the environment's", async () => {
  const env = {
    ANTHROPIC_BASE_URL: 'https://gateway.example/anthropic/',
    ANTHROPIC_AUTH_TOKEN: KEY,
    ANTHROPIC_API_KEY: '',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Team: a:b\r\n\r\nX-Route: 2',
  };
  const files = { 'settings.json': `\uFEFF${JSON.stringify({ env }, null, 2).replaceAll('\n', '\r\n')}` };
  expect(await upstreamFor({ ANTHROPIC_BASE_URL: 'https://other.example', ANTHROPIC_API_KEY: 'other' }, files)).toEqual(
    {
      url: 'https://gateway.example/anthropic/v1/messages',
      headers: { authorization: `Bearer ${KEY}`, 'x-team': 'a:b', 'x-route': '2' },
    },
  );
});

it.each([
  ['never uses its login', { CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-decoy' }, {}],
  ['token of a Claude login', { ANTHROPIC_AUTH_TOKEN: 'sk-ant-oat01-decoy' }, {}],
  ['token of a Claude login', {}, { key: 'sk-ant-oat01-decoy' }],
  ['apiKeyHelper', {}, { 'settings.json': '{"apiKeyHelper":"pass show key"}' }],
  ['CLAUDE_CODE_USE_VERTEX', { ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_USE_VERTEX: '1' }, {}],
  ['missing or empty', {}, { key: '\n' }],
  ['more than a key', {}, { key: `# mine\n${KEY}` }],
  ['at line 2', {}, { 'settings.json': '{\n"env": ' }],
])('is not ready, and says: %s', async (said, env, files) => {
  await expect(upstreamFor(env, files)).rejects.toThrow(said);
});
