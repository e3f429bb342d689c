import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { HermesClient } from '../../src/core/agents/hermes/client.js';
import { supervisorHost } from '../../src/core/agents/hermes/driver.js';
import { readSession } from '../../src/core/agents/hermes/session.js';
import { fetchStatus } from '../../src/core/agents/hermes/status.js';
import { readText } from '../../src/core/jobs/texts.js';
import { ownerOf, seedJob } from '../commands/jobs/support.js';
import { writeHome } from '../support/bridge.js';
import { scratch } from '../support/scratch.js';
import { withFakeHermes } from '../support/setups.js';

const execution = { enabled: true, allowed_workspaces: ['/workspace'], allowed_models: ['provider/model'] };
const opencode = { enabled: true, binary: process.execPath, execution };
const { hermes, bridge, home } = await withFakeHermes({ config: { opencode } });
const { owner } = ownerOf(home);

describe('a reply', () => {
  it.each([
    ['hermes', 'runs'],
    ['codex', 'jobs'],
    ['opencode', 'jobs'],
  ])('lists 30 recent jobs of %s', async (agent, field) => {
    for (let n = 0; n < 31; n++) seedJob(owner, `${agent}_${n}`, { agent });
    expect((await bridge.call(`${agent}_recent_tasks`))[field]).toHaveLength(30);
  });

  it('holds as much of an answer as JSON spells in 12,000 characters', async () => {
    seedJob(owner, 'codex_escapes', { texts: { answer: '\x01'.repeat(8000) } });
    const { answer, answer_truncated } = await bridge.call('codex_task_result', { job_id: 'codex_escapes' });
    expect(answer_truncated).toBe(true);
    expect(JSON.stringify(answer).length).toBeLessThanOrEqual(12_000);
    expect(JSON.stringify(answer).length).toBeGreaterThan(11_900);
  });

  it('lists 200 models', async () => {
    const data = Array.from({ length: 201 }, (_, n) => ({ id: `model-${n}` }));
    hermes.answerNext(200, { route: 'GET /v1/models', body: { data } });
    const { models, truncated } = await bridge.call('hermes_models');
    expect([models.length, truncated]).toEqual([200, true]);
  });
});

describe('Hermes', () => {
  const client = new HermesClient({ url: hermes.url, key: hermes.key });

  it.each([
    ['GET /v1/runs/:id', 32_000_000, () => fetchStatus(client, { nativeId: 'run_1' })],
    ['GET /api/sessions/:id/messages', 64_000_000, () => readSession(client, 'one')],
    ['GET /v1/models', 4_000_000, () => client.get('/v1/models')],
  ])('may answer %s with %i bytes', async (route, most, ask) => {
    // The fake shares this thread, so on a slow machine the client's deadline would come first.
    vi.spyOn(AbortSignal, 'timeout').mockReturnValue(new AbortController().signal);
    onTestFinished(() => vi.restoreAllMocks());
    for (const bytes of [most, most + 1]) hermes.answerNext(200, { route, body: '{"run_id":"run_1"}'.padEnd(bytes) });
    await expect(ask()).resolves.toBeDefined();
    await expect(ask()).rejects.toThrow('too large');
  });

  it('has a log of 8,000,000 characters, with 4,000 of each value', () => {
    const job = seedJob(owner, 'hermes_talkative', { agent: 'hermes', texts: { log: 'x'.repeat(7_999_999) } });
    const host = supervisorHost({ runtime: owner, job });
    for (const tool of ['first', 'second']) host.log({ tool, preview: 'p'.repeat(4001) });
    const added = readText(owner, job.id, 'log').slice(7_999_999);
    expect(JSON.parse(added)).toEqual({ tool: 'first', preview: `${'p'.repeat(3999)}…` });
  });
});

it('keeps 500 characters of a value in the audit log, and reads its last 1,000,000 bytes', () => {
  const { audit } = ownerOf(writeHome(scratch(), { audit: { max_bytes: 10_000_000 } })).owner;
  const values = Array(200).fill('v '.repeat(251));
  for (let n = 0; n < 12; n++) {
    audit.record({ component: 'test', action: 'act', subject: `${n}`, outcome: 'ok', details: { values } });
  }
  const { events, truncated } = audit.recent(500);
  // Each event takes just over 100,000 bytes.
  expect([events.length, events[0].subject, truncated]).toEqual([9, '3', true]);
  expect(events[0].details.values[0]).toHaveLength(500);
});
