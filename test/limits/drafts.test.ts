import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Narrator } from '../../src/core/agents/acp/client/narrator.js';
import { observe } from '../../src/core/agents/acp/verdict.js';
import { planner as codex } from '../../src/core/agents/codex/draft/planner.js';
import { runner as hermes } from '../../src/core/agents/hermes/draft/runner.js';
import { ModelRelay } from '../../src/core/jobs/relay/relay.js';
import { serveLocalPort } from '../../src/core/os/sandbox/local-ports.js';
import { pairRenames } from '../../src/core/workspace/diff/renames.js';
import { becomeOwner } from '../core/agents/draft/support.js';
import { bulk, repository, startDraft } from '../core/workspace/drafts/support.js';
import { CODEX, writeCodexConfig } from '../support/codex.js';
import { listen } from '../support/loopback.js';
import { scratch, writeFiles } from '../support/scratch.js';

/** Opens `count` connections and one more, each with a request, and says how many of them were answered. */
async function answered(path, count) {
  let answers = 0;
  for (let index = 0; index <= count; index++) {
    const socket = connect(path).on('error', () => {});
    onTestFinished(() => void socket.destroy());
    socket.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
    answers += await new Promise((done) => socket.once('data', () => done(1)).once('close', () => done(0)));
  }
  return answers;
}

it('holds 64 connections to the relay', async () => {
  const [relay, path] = [new ModelRelay({ calls: /^$/, upstream: undefined }), join(scratch(), 'relay.sock')];
  relay.server.keepAliveTimeout = 0;
  await once(relay.server.listen(path), 'listening');
  onTestFinished(() => relay.close());
  expect(await answered(path, 64)).toBe(64);
});

it("holds 256 connections to a port of the owner's", async () => {
  const site = await listen((_request, response) => response.write('held open'));
  const [folder, target] = [scratch(), { host: '127.0.0.1', port: site.port }];
  const server = await serveLocalPort({ folder }, ['site', target], () => [`127.0.0.1:${site.port}`]);
  onTestFinished(() => site.close().then(() => void server.close()));
  expect(await answered(join(folder, 'run/site.sock'), 256)).toBe(256);
});

it.each([
  [50, 'overlay'],
  [51, 'copy'],
])('treats an ignored folder with %i protected files as: %s', async (count, kind) => {
  const root = repository({ '.gitignore': 'data\n' });
  const keys = Array.from({ length: count }, (_, index) => [`data/${index}.key`, 'secret']);
  writeFiles(root, { ...bulk('data'), ...Object.fromEntries(keys) });
  const { mounts, hidden, leftOut } = (await startDraft(root)).copy;
  expect([mounts.at(-1).kind, (kind === 'overlay' ? hidden : leftOut).length]).toEqual([kind, count]);
});

it.each([
  [1000, 4, 1],
  [1001, 4, 0],
  [1, 8 * 2 ** 20, 1],
  [1, 8 * 2 ** 20 + 1, 0],
])('looks for edited renames among %i deleted files of %i bytes: %i found', (count, size, found) => {
  const side = (hash) => ({ type: 'file', content: { hash, size } });
  const deleted = Array.from({ length: count }, (_, index) => ({ path: `${index}`, before: side(index), lines: {} }));
  const files = [...deleted, { path: 'new', after: side('new'), lines: {} }];
  expect(pairRenames(files, () => Buffer.alloc(size, 'a')).size).toBe(found);
});

it('gives Hermes 500 steps', () => {
  const settings = hermes.files({ model: 'm' }, { relay: 'http://127.0.0.1:1', workspace: '/w' });
  expect(JSON.parse(settings['.hermes/config.yaml']).agent.max_turns).toBe(500);
});

it("cuts an ACP agent's command at 4,000 characters, and keeps as many from each end of its output", () => {
  const steps = [];
  new Narrator((step) => steps.push(step)).take({
    ...{ sessionUpdate: 'tool_call', kind: 'execute', status: 'completed', title: 'x'.repeat(4001) },
    content: [{ content: { text: `${'a'.repeat(4000)}-${'z'.repeat(4000)}` } }],
  });
  expect(steps.map(({ text, detail }) => [text.length, detail])).toEqual([
    [4000, `${'a'.repeat(4000)}\n…\n${'z'.repeat(4000)}`],
  ]);
});

it.each([
  [512, true],
  [513, false],
])("keeps an ACP agent's session id of %i characters: %s", (length, kept) => {
  const job = { report: {} };
  observe(job, { type: 'session', id: 'x'.repeat(length) });
  expect('session' in job.report).toBe(kept);
});

it("reads 16 MiB of Codex's catalogue of models", async () => {
  const env = writeCodexConfig(scratch(), 'https://models.example/v1', { config: { model_provider: 'openai' } });
  becomeOwner({ ...env, CODEX_API_KEY: 'a-key' });
  const modelsIn = (bytes) => {
    const catalogue = JSON.stringify({ models: [{ slug: 'listed', visibility: 'list' }] }).padEnd(bytes);
    writeFiles(env.CODEX_HOME, { 'models_cache.json': catalogue });
    return codex.models(CODEX);
  };
  expect(await modelsIn(16 * 2 ** 20)).toContain('listed');
  await expect(modelsIn(16 * 2 ** 20 + 1)).rejects.toThrow('at most 16 MiB');
});
