import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { replaceKey } from '../../../src/owner/setup/agent-keys.js';
import { agentStatus } from '../../../src/owner/setup/agents.js';
import { defineAgent } from '../../../src/owner/setup/custom-agents.js';
import { becomeOwner, KEY } from '../../core/agents/draft/support.js';
import { scratch } from '../../support/scratch.js';

const GOOD = { command: 'true acp', url: 'https://api.example.com/v1', model: ['coder'] };

function newBridge() {
  const HOME = scratch({ '.gemini/.env': '' });
  becomeOwner({ HOME, PATH: process.env.PATH, MY_KEY: KEY });
  return new Bridge(locateHome(join(HOME, 'bridge')));
}

it.each([
  ['a built-in name', { names: ['gemini'] }, /is taken/],
  ['a name with a slash', { names: ['../x'] }, /cannot be an agent's name/],
  ['a command without quotes', { names: ['mine', 'acp'] }, /defines one agent/],
  ['a missing program', { command: `API_KEY=${KEY} agent` }, /was not found/],
  ['a pipe', { command: 'true | cat' }, /no shell/],
  ['a key among the arguments', { command: `true --api-key ${KEY}` }, /--api-key looks like a key/],
  ['a key in a variable', { env: [`API_TOKEN=${KEY}`] }, /API_TOKEN looks like a key/],
  ['its key under another name', { env: [`CONFIG={"k":"${KEY}"}`], 'key-env': 'MY_KEY' }, /holds the key/],
  ['a key in the address', { url: `https://me:${KEY}@example.com` }, /without a password/],
  ['an address without a scheme', { url: 'localhost:1234' }, /^--url must be an http/],
  ['a model like an option', { model: ['-x'] }, /^--model must be/],
  ['a key in a query', { url: `https://example.com?key=${KEY}` }, /or a query/],
  ["a key in place of a variable's name", { 'key-env': KEY }, /not the key itself/],
  ['a variable that is not set', { 'key-env': 'NO_SUCH_KEY' }, /is not set/],
  ['a share that holds logins', { share: ['~/.gemini'] }, /protected place/],
  ['an empty key', { key: '\n' }, /one word/],
  ['a key past the limit', { key: 'k'.repeat(4097) }, /1 to 4096/],
])('refuses %s, stores nothing and repeats no key', async (_case, { names = ['mine'], key, ...given }, message) => {
  const bridge = newBridge();
  const error = await defineAgent(bridge, names, { ...GOOD, ...given }, key && (async () => key)).catch(
    (fault) => fault,
  );
  expect(error.message).toMatch(message);
  expect(error.message + error.action).not.toContain(KEY);
  expect([existsSync(bridge.home.configFile), existsSync(join(bridge.home.root, 'agent-keys'))]).toEqual([
    false,
    false,
  ]);
});

it('reads the key from a variable, says when that is gone, and then takes a saved one', async () => {
  const bridge = newBridge();
  await defineAgent(bridge, ['mine'], { ...GOOD, command: 'true --api-key {key}', 'key-env': 'MY_KEY' });
  expect(await agentStatus(bridge, 'mine')).toMatchObject({ ready: true, models: ['coder'] });
  delete process.env.MY_KEY;
  expect(await agentStatus(bridge, 'mine')).toMatchObject({
    ready: false,
    reason: 'mine has no key: MY_KEY is not set.',
  });
  await replaceKey(bridge, ['mine'], async () => `\uFEFF"${KEY}"\r\n`);
  expect(await agentStatus(bridge, 'mine')).toMatchObject({ ready: true });
  expect(readFileSync(join(bridge.home.root, 'agent-keys/mine'), 'utf8')).toBe(KEY);
  expect(readFileSync(bridge.home.configFile, 'utf8')).not.toContain(KEY);
});

it('expands ~ in a command, and keeps a saved key only while the address stays', async () => {
  const bridge = newBridge();
  const defined = () => bridge.config.jobs.custom_agents.mine;
  await defineAgent(bridge, ['mine'], GOOD, async () => KEY);
  await defineAgent(bridge, ['mine'], { ...GOOD, command: 'true ~/agent.js a~' });
  expect(defined()).toMatchObject({ args: [join(process.env.HOME, 'agent.js'), 'a~'], saved_key: true });
  await defineAgent(bridge, ['mine'], { ...GOOD, url: 'https://other.example.com/v1' });
  expect(defined().saved_key).toBe(false);
});

it("saves Claude Code's API key, but never a login's token, nor a key that an agent would not use", async () => {
  const bridge = newBridge();
  const save = (name, key) => replaceKey(bridge, [name], async () => key);
  await expect(save('claude', 'sk-ant-oat01-decoy')).rejects.toThrow('token of a Claude login');
  await expect(save('gemini', KEY)).rejects.toThrow('read from its own settings');
  expect(existsSync(join(bridge.home.root, 'agent-keys'))).toBe(false);
  await save('claude', `${KEY}\n`);
  expect(readFileSync(bridge.config.claude.api_key_file, 'utf8')).toBe(KEY);
});
