import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { firstFacts, Inbox } from '../../../src/toolsets/gateway/client/inbox.js';
import { storeSubmission } from '../../../src/toolsets/gateway/client/intake.js';
import { FIRST_PAGE, viewOf } from '../../../src/toolsets/gateway/client/view.js';
import { makeGatewayFolder } from '../../../src/toolsets/gateway/common/files.js';
import { scratch } from '../../support/scratch.js';

const ANSWER = { result_id: randomUUID(), result: { text: 'done', artifacts: [] } };

function openInbox() {
  const bridge = new Bridge(locateHome(scratch()));
  makeGatewayFolder(bridge.home);
  const inbox = new Inbox(bridge);
  const request = () => ({ conversation: 'one', requestKey: randomUUID(), prompt: 'x', artifactIds: [] });
  return {
    inbox,
    store: () => storeSubmission(inbox, { client: null, thread: null }, request(), 1000),
    view: (id) => viewOf(inbox, inbox.find(id), FIRST_PAGE, undefined),
  };
}

function snapshot(operation_id: string, state: string, second: number, fields = {}) {
  const updated_at = new Date(second * 1000).toISOString();
  return { ...firstFacts(), operation_id, state, result: null, updated_at, ...fields };
}

afterEach(() => vi.useRealTimers());

describe('the inbox', () => {
  it('shows the newest snapshot, in whatever order and however often they come', () => {
    const { inbox, store, view } = openInbox();
    const states = ['accepted', 'running', 'outcome_unknown', 'running', 'completed'];
    const property = fc.property(fc.array(fc.nat(4), { minLength: 1, maxLength: 8 }), (order) => {
      const id = store();
      inbox.apply(order.map((step) => snapshot(id, states[step], step, step === 4 ? ANSWER : {})));
      expect(view(id)).toMatchObject({ state: states[Math.max(...order)], snapshot_conflict: false });
    });
    fc.assert(property, { seed: 9, numRuns: 50 });
  });

  it('keeps the first ending, flags a different one, and forgets the result after 30 days', () => {
    const { inbox, store, view } = openInbox();
    const id = store();
    inbox.apply([snapshot(id, 'completed', 1, ANSWER), snapshot(id, 'canceled', 2)]);
    expect(view(id)).toMatchObject({ state: 'completed', result: { text: 'done' }, snapshot_conflict: true });
    vi.setSystemTime(Date.now() + 30 * 86_400_000 + 1000);
    inbox.expire();
    expect(view(id)).toMatchObject({ result: null, result_expired: true, error: { code: 'result_expired' } });
    expect(inbox.db.count('SELECT count(*) FROM payloads')).toBe(0);
  });

  it('sends a new broker only what no broker can have had', () => {
    const { inbox, store, view } = openInbox();
    inbox.usePairing('first');
    const [unsent, inDoubt] = [store(), store()];
    inbox.update(inDoubt, { submission: 'sending' });
    inbox.usePairing('first');
    expect(view(inDoubt).state).toBe('queued');
    inbox.usePairing('second');
    expect([view(unsent).state, view(inDoubt).error.code]).toEqual(['queued', 'operation_lost']);
  });

  it("leads to the server's page where the broker names it, and otherwise to a command", () => {
    const { inbox, store, view } = openInbox();
    const id = store();
    inbox.apply([snapshot(id, 'running', 1, { awaiting_approval: true })]);
    expect(view(id).next).toContain('`bridge approvals` on the server');
    inbox.apply([snapshot(id, 'running', 2, { awaiting_approval: true, approval_url: 'https://server.example/' })]);
    expect(view(id).next).toBe('Hermes waits for the owner to answer at https://server.example/. Tell the user.');
  });

  it('tells how to free a conversation that an unknown operation holds', () => {
    const { inbox, store, view } = openInbox();
    const [holder, waiting] = [store(), store()];
    inbox.apply([snapshot(holder, 'outcome_unknown', 1), snapshot(waiting, 'accepted', 1)]);
    expect(view(waiting).next).toContain(`bridge gateway clear ${holder}`);
  });
});
