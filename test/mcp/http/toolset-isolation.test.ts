// Two clients with the same grant, on the toolsets that keep records of their own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { startBatchModel } from '../../support/batch-model.js';
import { toolCalls } from '../../support/bridge.js';
import { askDaemon, joinLaptop } from '../../support/gateway.js';
import { httpClient, startHttp } from '../../support/http.js';
import { Visitor } from '../../support/oauth.js';
import { isRunning } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { codexMeta, fakeHermes, runningServer } from '../../toolsets/gateway/support.js';
import { FAKE_HERMES, numbered, TASK, untilEnded } from '../../toolsets/worker/support.js';
import { oauthHome } from '../oauth/support.js';

const root = scratch({ 'in.jsonl': numbered(2), 'notes.txt': 'one\n' });
let hermes, alice, bob;

beforeAll(async () => {
  const model = await startBatchModel();
  closeLater(model.close);
  hermes = await fakeHermes({ autoComplete: 'the answer' });
  const { pairing } = await runningServer(hermes);
  const { home, password } = oauthHome({
    toolsets: ['worker', 'gateway', 'operator'],
    hermes_env: hermes.envFile,
    worker: {
      base_url: model.url,
      model: 'scripted',
      hermes_binary: FAKE_HERMES,
      readable_roots: [root],
    },
    gateway: { client: { native_delivery: false, upload_roots: [root] } },
    operator: { enabled: true, level: 'workspace', allowed_paths: [root] },
  });
  writeFileSync(join(hermes.envFile, '../config.yaml'), 'timezone: UTC\n');
  await joinLaptop(home, pairing);
  closeLater(async () => {
    const daemon = await askDaemon(home, 'stop');
    await vi.waitUntil(() => !daemon || !isRunning(daemon.pid), 60_000);
  });
  const { port, close } = await startHttp(home);
  closeLater(close);
  const signIn = async () => toolCalls(httpClient(port, (await new Visitor(port).signIn(password)).access_token));
  [alice, bob] = [await signIn(), await signIn()];
});

describe("one client's work is hidden from another", () => {
  it('in the worker toolset', async () => {
    const { job_id } = await alice.call('submit_local_job', TASK);
    await untilEnded(alice, job_id);

    for (const tool of ['get_local_job_status', 'query_local_results'])
      expect((await bob.refusal(tool, { job_id })).code).toBe('not_found');
    const total = async (client) => (await client.call('query_local_results')).total;
    expect([await total(alice), await total(bob)]).toEqual([2, 0]);
  });

  it.each([
    ['a conversation of the same name', undefined],
    ['the same Codex thread', codexMeta()],
  ])('in the gateway toolset, with %s', async (_name, meta) => {
    const call = async (client, tool, args = {}) => (await client.reply(tool, args, meta)).structuredContent;
    const task = { prompt: 'go', conversation: 'shared', request_id: 'first', wait_seconds: 60 };
    const { artifact_id } = await call(alice, 'gateway_upload_artifact', { path: join(root, 'notes.txt') });
    const { operation_id, state } = await call(alice, 'gateway_submit', { ...task, artifact_ids: [artifact_id] });
    expect(state).toBe('completed');

    for (const tool of ['gateway_get', 'gateway_wait', 'gateway_cancel']) {
      expect((await call(bob, tool, { operation_id })).error.code).toBe('not_found');
    }
    expect((await call(bob, 'gateway_submit', { ...task, artifact_ids: [artifact_id] })).error.code).toBe('not_found');
    expect((await call(alice, 'gateway_list')).operations).toMatchObject([{ operation_id }]);
    expect((await call(bob, 'gateway_list')).operations).toEqual([]);

    expect((await call(bob, 'gateway_submit', task)).operation_id).not.toBe(operation_id);
    const [hers, his] = hermes.runs.slice(-2).map(({ sessionId }) => sessionId);
    expect(his).not.toBe(hers);
  });

  it('in the operator toolset', async () => {
    await alice.call('hermes_workspace_write_file', { path: join(root, 'new.txt'), content: 'new' });
    expect((await alice.call('hermes_operator_audit_tail')).count).toBe(1);
    expect((await bob.call('hermes_operator_audit_tail')).records).toEqual([]);
  });
});
