import { describe, expect, it } from 'vitest';
import { fakeHermes, joinedLaptop, runningBroker, runningServer, task } from './support.js';

describe("a conversation's rate limit", () => {
  it('delays the last two of seven submissions that were queued offline, and fails none', async () => {
    const hermes = await fakeHermes({ autoComplete: () => 'done' });
    const server = await runningServer(hermes, { broker: { flow_window_seconds: 4 } });
    const { view } = await joinedLaptop(server.pairing);
    await server.broker.kill();
    const queued = [];
    for (let count = 0; count < 7; count++) {
      queued.push(await view('gateway_submit', task(`step ${count}`, { conversation: 'train', wait_seconds: 0 })));
    }
    expect(queued.map(({ state }) => state)).toEqual(Array(7).fill('queued'));
    await runningBroker(server.home);
    const ended = [];
    for (const { operation_id } of queued) ended.push(await view('gateway_wait', { operation_id, timeout: 60 }));
    expect(ended.map(({ state }) => state)).toEqual(Array(7).fill('completed'));
    expect(Date.parse(ended[5].updated_at) - Date.parse(ended[0].created_at)).toBeGreaterThanOrEqual(4000);
  });
});
