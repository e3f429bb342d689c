import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it } from 'vitest';
import { auditEvents, LAUNCHER, writeHome } from '../support/bridge.js';
import { runCli } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { closeLater, withFakeHermes } from '../support/setups.js';

const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': { name: 'modern', version: '1' },
};
const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'legacy', version: '1' } };

/** Sends `[id, method, params]` messages, closes stdin, and returns the replies by id. */
async function exchange(home, messages) {
  const input = messages
    .map(([id, method, params]) => JSON.stringify({ jsonrpc: '2.0', id, method, params }))
    .join('\n');
  const { exitCode, stdout, stderr } = await runCli(['serve', '--protocol', 'auto', '--home', home], { input });
  expect([exitCode, stderr]).toEqual([0, '']);
  return Object.fromEntries(stdout.split('\n').map((line) => [JSON.parse(line).id, JSON.parse(line)]));
}

describe('serve --protocol auto', () => {
  it('serves both eras on one pipe, in any order, from the same tools', async () => {
    const home = writeHome(scratch());
    const replies = await exchange(home, [
      ['discover', 'server/discover', { _meta }],
      ['new list', 'tools/list', { _meta }],
      ['hello', 'initialize', HELLO],
      ['old list', 'tools/list'],
      ['new call', 'tools/call', { name: 'missing', _meta }],
      ['old call', 'tools/call', { name: 'hands_health' }],
      ['again', 'server/discover', { _meta }],
      ['bare', 'server/discover'],
      ['future', 'tools/list', { _meta: { ..._meta, 'io.modelcontextprotocol/protocolVersion': '2099-01-01' } }],
    ]);
    for (const id of ['discover', 'again']) expect(replies[id].result.supportedVersions).toContain('2026-07-28');
    expect(replies.hello.result.protocolVersion).toBe('2025-11-25');
    expect(replies['new list'].result.tools).toEqual(replies['old list'].result.tools);
    expect(replies['new call'].result).toMatchObject({ resultType: 'complete', isError: true });
    expect(replies['old call'].result).not.toHaveProperty('resultType');
    expect([replies.bare.error.code, replies.future.error.code]).toEqual([-32601, -32022]);
    expect(auditEvents(home)[0].details.caller).toBe('modern');
  });

  it('lets the official client negotiate 2026-07-28', async () => {
    const client = new Client(
      { name: 'modern', version: '1' },
      { versionNegotiation: { mode: 'auto', probe: { timeoutMs: 90_000 } } },
    );
    const args = [LAUNCHER, 'serve', '--protocol', 'auto', '--home', writeHome(scratch())];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { HOME: scratch() } }));
    closeLater(() => client.close());
    expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    expect((await client.callTool({ name: 'hands_health' })).structuredContent.status).toBe('disabled');
  });

  it('ends a modern wait that the client cancels, and leaves the run alone', async () => {
    const { bridge, home } = await withFakeHermes();
    const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'go', request_id: 'one' });
    await expect.poll(() => bridge.call('hermes_task_status', { run_id })).toMatchObject({ status: 'running' });
    const replies = await exchange(home, [
      ['wait', 'tools/call', { name: 'hermes_task_status', arguments: { run_id, wait_seconds: 60 }, _meta }],
      [undefined, 'notifications/cancelled', { requestId: 'wait' }],
      ['list', 'tools/list', { _meta }],
    ]);
    expect(Object.keys(replies)).toEqual(['list']);
    expect((await bridge.call('hermes_task_status', { run_id })).status).toBe('running');
  });
});
