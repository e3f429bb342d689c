import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LineSplitter } from '../../src/mcp/lines.js';
import { RequestIdFinder } from '../../src/mcp/request-id.js';
import { LAUNCHER, writeHome } from '../support/bridge.js';
import { ROOT, runCli } from '../support/cli.js';
import { runOnTerminal } from '../support/pty.js';
import { scratch } from '../support/scratch.js';
import { serve, withFakeHermes } from '../support/setups.js';

const request = (id, method, params = undefined) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const call = (id, name, args = {}) => request(id, 'tools/call', { name, arguments: args });
const initialize = (id) =>
  request(id, 'initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'raw', version: '1' },
  });

/** Sends the lines, closes stdin, and checks what holds for every exchange. */
async function exchange(lines, home = writeHome(scratch())) {
  const { exitCode, stdout, stderr } = await runCli(['serve', '--home', home], { input: lines.join('\n') });
  expect([exitCode, stderr]).toEqual([0, '']);
  const replies = stdout.split('\n').map((line) => JSON.parse(line));
  return { replies, byId: (id) => replies.find((reply) => reply.id === id) };
}

describe('serve on stdio', () => {
  it('refuses server/discover with the id, before and after initialize, and neither echoes nor logs it', async () => {
    const home = writeHome(scratch());
    const params = { _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28', location: 'Chiang Mai' } };
    const discover = (id) => request(id, 'server/discover', params);
    const { byId, replies } = await exchange(
      [discover('openai-mcp-discover'), initialize(1), discover(0), discover(undefined), request(2, 'other/method')],
      home,
    );

    for (const id of ['openai-mcp-discover', 0]) {
      expect(byId(id)).toEqual({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } });
    }
    expect(byId(1).result.serverInfo.name).toBe('Hermes Local Bridge');
    expect(byId(2).error.code).toBe(-32601);
    expect(replies).toHaveLength(4);
    expect(existsSync(join(home, 'state/audit.jsonl'))).toBe(false);
  });

  it('serves with no handshake, a repeated one, id 0 and a reused id', async () => {
    const lines = [
      call(0, 'bridge_version'),
      initialize(1),
      initialize(2),
      call(3, 'hands_health'),
      call(3, 'hands_health'),
    ];
    const { replies } = await exchange([...lines, request(4, 'resources/list'), request(5, 'prompts/list')]);
    expect(
      replies
        .filter(({ result }) => result && !result.isError)
        .map(({ id }) => id)
        .sort(),
    ).toEqual([0, 1, 2, 3, 3, 4, 5]);
  });

  it('answers broken and oversized lines under their ids, logs those without one, and goes on', async () => {
    const params = { name: 'bridge_context_create', arguments: { id: 99, label: '"}\\'.repeat(1024 * 1024) } };
    const withoutId = [
      '{"jsonrpc":',
      '[]',
      '{"jsonrpc":"2.0","method":"ping","params":{"id":99}',
      '{"jsonrpc":"2.0","id":1e999,"method":"ping"}',
      request(null, 'ping'),
      request(undefined, 'tools/call', params),
    ];
    const lines = [
      ...withoutId,
      '',
      request(null, 'notifications/initialized'),
      '{"id":5}',
      '{"jsonrpc":"2.0","id":"six","method":"tools/call","params":{"na',
      request(7, 'tools/call', params),
      JSON.stringify({ method: 'tools/call', params, jsonrpc: '2.0', id: 8 }),
      `\ufeff${request(9, 'ping')}\r`,
    ];
    const { stdout, stderr } = await runCli(['serve', '--home', writeHome(scratch())], { input: lines.join('\n') });
    const replies = stdout.split('\n').map((line) => JSON.parse(line));
    expect(replies.map(({ id, error }) => [id, error?.code])).toEqual([
      [5, -32600],
      ['six', -32700],
      [7, -32600],
      [8, -32600],
      [9, undefined],
    ]);
    expect(stderr.split('\n')).toEqual(withoutId.map(() => expect.stringContaining('was not answered')));
  });

  it('is as lenient as hermes-mcp-bridge, and reports a failure in text and in structure', async () => {
    const limits = ['5', true, 2.0, 1.5, null, 'five', 0];
    const { byId } = await exchange([
      ...limits.map((limit, id) => call(id, 'bridge_context_recent', { limit })),
      call('missing', 'no_such_tool'),
    ]);
    expect(limits.map((_limit, id) => byId(id).result.isError)).toEqual([false, false, false, true, false, true, true]);
    expect(byId(0).result.content[0].text).toBe(JSON.stringify(byId(0).result.structuredContent, null, 2));

    const { content, structuredContent } = byId(3).result;
    expect(content[0].text).toMatch(
      /^Error executing tool bridge_context_recent: limit must be a whole number from 1 to 100/,
    );
    expect(content[0].text).toContain(structuredContent.error.trace_id);
    expect(byId('missing').result).toMatchObject({
      isError: true,
      structuredContent: { error: { code: 'not_found' } },
    });
  });

  it('answers other calls during a wait, and shortens waits under --max-wait', async () => {
    const { hermes, bridge, home } = await withFakeHermes();
    const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'go', request_id: 'one' });
    const waiting = bridge.call('hermes_task_result', { run_id, wait_seconds: 60 });
    expect((await bridge.call('bridge_status')).hermes.registered_runs).toBe(1);

    const capped = await serve(home, { args: ['--max-wait', '1'] });
    const late = capped.client.callTool(
      { name: 'hermes_task_status', arguments: { run_id, wait_seconds: 60 } },
      undefined,
      { timeout: 50_000 },
    );
    expect((await late).structuredContent.status).toBe('running');
    hermes.runs[0].complete('done');
    expect((await waiting).output).toBe('done');
  });

  it('lists 27 tools and reads files with no agent installed', async () => {
    const hands = { enabled: true, workspaces: [{ name: 'notes', path: scratch({ 'a.txt': 'text' }) }] };
    const home = writeHome(scratch(), { hands, codex: { allowed_workspaces: [scratch()] } });
    const bridge = await serve(home, { env: { PATH: scratch() } });

    expect((await bridge.client.listTools()).tools).toHaveLength(27);
    expect((await bridge.call('hands_read', { workspace: 'notes', path: 'a.txt' })).content).toBe('text');
    expect(await bridge.call('bridge_diagnostics')).toMatchObject({
      hermes: { hermes: { ok: false, action: expect.stringContaining('bridge install') } },
      codex: { codex: { ok: false, action: expect.stringContaining('npm install -g @openai/codex') } },
      local_hands: { local_hands: { ok: true } },
    });
  });

  it('writes a config under --init, and tells a person on a terminal how to connect', async () => {
    const HOME = scratch();
    const terminal = runOnTerminal(process.execPath, [LAUNCHER, 'serve', '--init'], { env: { HOME } });
    await terminal.waitFor(/27 MCP tools.*run\.js.* serve/s);
    terminal.type('\x04');
    expect(await terminal.exited).toBe(0);
    expect(existsSync(join(HOME, '.hermes-bridge/bridge-config.json'))).toBe(true);
  });
});

describe('bridge.sh', () => {
  const run = (args, input = '') =>
    execa(join(ROOT, 'bin/bridge.sh'), args, {
      input,
      env: { PATH: process.env.PATH, HOME: scratch() },
      extendEnv: false,
      reject: false,
    });

  it('serves when it has no arguments, and prints JSON otherwise', async () => {
    expect(JSON.parse((await run([], request(1, 'tools/list'))).stdout).result.tools).toHaveLength(27);
    expect(JSON.parse((await run(['version'])).stdout)).toMatchObject({ ok: true, mcp_discovery_count: 27 });
    expect(JSON.parse((await run(['recent'])).stdout).runs).toEqual([]);
  });

  it('exits 1 for a failure and 2 for a usage error, with one line on stderr', async () => {
    const line = expect.stringMatching(/^Bridge error: [^\n]+$/);
    expect(await run(['status', 'run_0'])).toMatchObject({ exitCode: 1, stderr: line });
    expect(await run(['status'])).toMatchObject({ exitCode: 2, stderr: line });
    expect(await run(['no-such-verb'])).toMatchObject({ exitCode: 2, stderr: line });
  });
});

it('finds the same lines however the bytes arrive', () => {
  const lines = fc.array(fc.stringMatching(/^[a-zé😀 ]{1,12}$/u), { maxLength: 8 });
  const property = fc.property(lines, fc.integer({ min: 1, max: 9 }), (written, chunkBytes) => {
    const seen = [];
    const splitter = new LineSplitter(16, {
      line: (line) => seen.push(line.toString()),
      oversized: () => seen.push(null),
    });
    const bytes = Buffer.from(written.join('\n'));
    for (let start = 0; start < bytes.length; start += chunkBytes)
      splitter.push(bytes.subarray(start, start + chunkBytes));
    splitter.end();
    expect(seen).toEqual(written.map((line) => (Buffer.byteLength(line) > 16 ? null : line)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it("finds a message's own id wherever it stands, however the bytes arrive", () => {
  const ids = fc.oneof(fc.integer(), fc.string({ unit: fc.constantFrom(...'"\\{}[],:id😀') }));
  const property = fc.property(ids, fc.jsonValue(), fc.boolean(), fc.nat(40), (id, other, idFirst, cut) => {
    const rest = { note: `,"id":1,${id}`, params: { id: 'inner', other } };
    const bytes = Buffer.from(JSON.stringify(idFirst ? { id, ...rest } : { ...rest, id }));
    expect(new RequestIdFinder().push(bytes.subarray(0, cut)).push(bytes.subarray(cut)).id).toBe(id);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
