// A broker against the ways in which Hermes's A2A platform departs from the protocol.
import { beforeAll, describe, expect, it } from 'vitest';
import { startFakeA2a } from '../../support/fake-hermes/a2a.js';
import { closeLater } from '../../support/setups.js';
import { joinedLaptop, runningBroker, runningServer, task } from './support.js';

describe("Hermes's A2A platform", () => {
  let hermes, server, view;

  const get = ({ operation_id }) => view('gateway_get', { operation_id });
  const wait = ({ operation_id }) => view('gateway_wait', { operation_id, timeout: 60 });
  const submit = (fields = {}) => view('gateway_submit', task('work', { wait_seconds: 0, ...fields }));
  const unknown = (code) => ({ state: 'outcome_unknown', error: { code } });
  async function started(fields = {}) {
    const { operation_id } = await submit(fields);
    await expect.poll(async () => (await get({ operation_id })).remote_task_id).toBeTruthy();
    return { operation_id, end: hermes.tasks.find(({ messageId }) => messageId === operation_id).end };
  }

  beforeAll(async () => {
    hermes = await startFakeA2a();
    closeLater(hermes.close);
    server = await runningServer(undefined, { broker: { a2a_url: hermes.url, flow_limit: 10 } });
    ({ view } = await joinedLaptop(server.pairing));
  });

  it.each(['[agent did not reply in time]', '[task orphaned — no reply produced]'])(
    'leaves the outcome unknown after %s, and holds the conversation',
    async (conversation) => {
      const first = await started({ conversation });
      const second = await submit({ conversation });
      first.end('FAILED', conversation);
      await expect.poll(() => get(first)).toMatchObject(unknown('peer_stopped_waiting'));
      await expect.poll(async () => (await get(second)).next).toContain('waits behind an operation');
    },
  );

  it("takes the agent's own failure as final", async () => {
    const operation = await started();
    operation.end('FAILED', '[agent processing failed]');
    expect(await wait(operation)).toMatchObject({ state: 'failed', error: { code: 'peer_failed' } });
  });

  it('sends work again that met the rate limit, and names the cap on turns', async () => {
    hermes.refuse.push('SendStreamingMessage');
    for (let turn = 0; turn < 5; turn++) {
      const operation = await started({ conversation: 'long' });
      operation.end('COMPLETED', 'done');
      expect((await wait(operation)).result.text).toBe('done');
    }
    expect(hermes.refuse).toEqual([]);
    expect((await submit({ conversation: 'long', wait_seconds: 60 })).error).toMatchObject({
      message: expect.stringContaining('A2A_MAX_PINGPONG_TURNS'),
      details: { reason: 'context_turn_limit', execution_started: false },
    });
  });

  it('repeats a cancel that met the rate limit, and does not take its mark for a stop', async () => {
    const operation = await started();
    hermes.refuse.push('CancelTask');
    await view('gateway_cancel', { operation_id: operation.operation_id });
    await expect.poll(() => get(operation), { timeout: 30_000 }).toMatchObject(unknown('cancel_unconfirmed'));
  });

  it('polls all open tasks at one pace after a crash, and takes no refusal for a lost task', async () => {
    const dropped = await started();
    const kept = await started();
    hermes.keepsTasksOnDisconnect = true;
    await server.broker.kill();
    dropped.end('FAILED', '[client disconnected]');
    kept.end('COMPLETED', 'survived');
    hermes.refuse.push('GetTask', 'GetTask');
    await runningBroker(server.home);
    expect(await wait(kept)).toMatchObject({ state: 'completed', result: { text: 'survived' } });
    await expect.poll(() => get(dropped), { timeout: 30_000 }).toMatchObject(unknown('peer_stopped_waiting'));
    // The tasks that Hermes closed in the tests above are not asked about.
    const polls = hermes.calls.filter(({ method }) => method === 'GetTask');
    expect(polls).toHaveLength(4);
    expect(polls[3].at - polls[0].at).toBeGreaterThan(4000);
  });
});
