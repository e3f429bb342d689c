// Progress and the card's resource on each transport and version of MCP, with the official clients and the real Codex.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { beforeAll, expect, it } from 'vitest';
import { LAUNCHER, writeHome } from '../../support/bridge.js';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { rpc, startHttp } from '../../support/http.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { closeLater, serve } from '../../support/setups.js';
import { withDrafts } from './support.js';

const PATIENT = { timeout: 60_000 };

it('offers no resource with the default toolset', async () => {
  const { client } = await serve(writeHome(scratch()));
  expect(await client.listResources()).toEqual({ resources: [] });
  await expect(client.readResource({ uri: 'ui://bridge/job-card.html' })).rejects.toMatchObject({ code: -32601 });
});

describeNeeding(DRAFT_NEEDS, 'stdio and HTTP, in both versions of MCP', () => {
  let owner, http, clients;
  const call = async (name, args) => (await clients[0].callTool({ name, arguments: args })).structuredContent;

  beforeAll(async () => {
    owner = await withDrafts({ config: { toolsets: ['jobs'] } });
    http = await startHttp(owner.home, { env: owner.env, args: ['--no-auth'] });
    closeLater(http.close);
    const args = [LAUNCHER, 'serve', '--protocol', 'auto', '--home', owner.home];
    const transports = [
      () => new StdioClientTransport({ command: process.execPath, args, env: owner.env }),
      () => new StreamableHTTPClientTransport(new URL(`${http.url}/mcp`)),
    ];
    const connect = async (transport, mode) => {
      const client = new Client(
        { name: mode, version: '1' },
        { versionNegotiation: { mode, probe: { timeoutMs: 90_000 } } },
      );
      await client.connect(transport());
      closeLater(() => client.close());
      expect(client.getNegotiatedProtocolVersion()).toBe(mode === 'auto' ? '2026-07-28' : '2025-11-25');
      return client;
    };
    clients = await Promise.all(transports.flatMap((one) => ['legacy', 'auto'].map((mode) => connect(one, mode))));
  });

  it('serve the card that job_start, and no other tool, names', async () => {
    for (const client of clients) {
      const carriers = (await client.listTools()).tools.filter(({ _meta }) => _meta?.ui);
      expect(carriers.map(({ name }) => name)).toEqual(['job_start']);
      const card = { uri: carriers[0]._meta.ui.resourceUri, mimeType: 'text/html;profile=mcp-app' };
      expect((await client.listResources()).resources).toMatchObject([card]);
      const { contents } = await client.readResource({ uri: card.uri });
      expect(contents).toMatchObject([{ ...card, text: expect.stringMatching(/^<!doctype html>/) }]);
      await expect(client.readResource({ uri: 'ui://bridge/other' })).rejects.toMatchObject({ code: -32602 });
    }
  });

  it('tell a waiting client of each new step, and give the last steps to one that asks', async () => {
    const early = [1, 2, 3, 4].map((number) => `RUN:echo early ${number}`);
    const script = [...early, 'RUN:seq 20000', 'HOLD:first', `RUN:true \x1b[2J ${'x'.repeat(300)}`, 'HOLD:second'];
    const { job_id } = await call('job_start', { prompt: script.join('\n') });
    await owner.model.reached('first');
    const heard = clients.map(() => []);
    const waits = clients.map((client, index) =>
      client.callTool(
        { name: 'job_get', arguments: { job_id, wait_seconds: 60 } },
        { onprogress: (progress) => heard[index].push(progress), timeout: 100_000 },
      ),
    );
    const allHear = (pattern) =>
      expect
        .poll(() => heard.map((list) => list.at(-1)?.message), PATIENT)
        .toEqual(clients.map(() => expect.stringMatching(pattern)));
    await allHear(/^Runs: .*seq 20000/);

    // A short wait ends on time, while the job goes on. It is a stream only for a client that takes one.
    const params = { name: 'job_get', arguments: { job_id, wait_seconds: 1 }, _meta: { progressToken: 0 } };
    const [streamed, plain] = await Promise.all([
      rpc(http.port, undefined, 'tools/call', params),
      rpc(http.port, undefined, 'tools/call', params, { headers: { accept: 'application/json' } }),
    ]);
    expect(streamed.text.match(/^data: .*/gm).map((line) => JSON.parse(line.slice(6)))).toMatchObject([
      { method: 'notifications/progress', params: { progressToken: 0, progress: 1 } },
      { id: 1, result: { structuredContent: { state: 'running' } } },
    ]);
    const { steps, note } = plain.body.result.structuredContent;
    expect(steps.map((step) => /^Runs: .*(early \d|seq)/.exec(step)?.[1])).toEqual([
      ...early.map((line) => line.slice(-7)),
      'seq',
    ]);
    expect(note).toMatch(/untrusted/i);

    // A client that hangs up on its stream harms neither the server nor the job.
    const leaving = new AbortController();
    const left = { onprogress: () => leaving.abort(), signal: leaving.signal };
    await expect(
      clients[2].callTool({ name: 'job_get', arguments: { job_id, wait_seconds: 60 } }, left),
    ).rejects.toThrow();

    owner.model.release('first');
    await allHear(/^(?=.{200}$)Runs: .*true \\u001b\[2J x+…$/);
    expect((await call('job_get', { job_id })).steps).toHaveLength(5);
    owner.model.release('second');
    for (const [index, { structuredContent }] of (await Promise.all(waits)).entries()) {
      expect(structuredContent.state).toBe('completed');
      expect(structuredContent).not.toHaveProperty('steps');
      expect(heard[index].map(({ progress }) => progress)).toEqual(heard[index].map((_, place) => place + 1));
      expect(new Set(heard[index].map(({ message }) => message)).size).toBe(heard[index].length);
    }
    expect(http.output()).not.toMatch(/error/i);
  });
});
