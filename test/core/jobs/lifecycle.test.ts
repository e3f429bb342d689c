import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { admitApproved, admitHere } from '../../../src/core/jobs/admission.js';
import { latestApproval } from '../../../src/core/jobs/approvals.js';
import { denyStart } from '../../../src/core/jobs/cancel.js';
import { finishJob, markRunning, reopenJob, requestStop } from '../../../src/core/jobs/lifecycle.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { appendText, readPage, readText, replaceText } from '../../../src/core/jobs/texts.js';
import { auditEvents, writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';

const SEED = 20_260_301;
const OPEN = ['awaiting_approval', 'queued', 'running', 'unknown'];
const ENDINGS = ['completed', 'failed', 'cancelled', 'timed_out', 'unknown'];

/** Two connections to one home, as two processes would have. */
function openTwice() {
  const home = writeHome(scratch());
  const bridges = [new Bridge(locateHome(home)), new Bridge(locateHome(home))];
  for (const { db } of bridges) db.sqlite.pragma('synchronous = OFF');
  return { home, bridges };
}

/** This process counts as its supervisor, so none is started. */
function newJob(bridge, needsApproval = false) {
  const asked = { id: crypto.randomUUID(), agent: 'codex', caller: 'test', requestId: null, fingerprint: '' };
  const approvalTtlSeconds = needsApproval ? 3600 : undefined;
  return admitHere(bridge, { ...asked, spec: {}, prompt: 'p', maxRuntimeSeconds: 60, approvalTtlSeconds });
}

const endingOf = (state) => ({ state, actor: 'test', reason: state });

describe('the lifecycle', () => {
  function answer(bridge, job, decide) {
    try {
      decide(latestApproval(bridge, job.id)?.id ?? -1);
    } catch (error) {
      expect(error.code).toBe('conflict');
    }
  }

  /** `apply` acts on a stale copy of the job, as a racing process would. `expect` is what the model then holds. */
  const STEPS = {
    approve: {
      apply: (bridge, job) => answer(bridge, job, (id) => admitApproved(bridge, job, id)),
      expect: ({ state }) => state === 'awaiting_approval' && { state: 'queued' },
    },
    deny: {
      apply: (bridge, job) => answer(bridge, job, (id) => denyStart(bridge, job, id)),
      expect: ({ state }) => state === 'awaiting_approval' && { state: 'denied' },
    },
    start: {
      apply: (bridge, job) => markRunning(bridge, job),
      expect: ({ state, stop }) => state === 'queued' && !stop && { state: 'running' },
    },
    stop: {
      apply: (bridge, job, { cause }) => requestStop(bridge, job, cause, { by: 'watchdog' }),
      expect: ({ state, stop }, { cause }) => ['queued', 'running'].includes(state) && !stop && { stop: cause },
    },
    finish: {
      apply: (bridge, job, { from, to }) => finishJob(bridge, job, from, endingOf(to)),
      expect: ({ state }, { from, to }) => state === from && OPEN.includes(state) && { state: to },
    },
    reopen: {
      apply: reopenJob,
      expect: ({ state }) => state === 'unknown' && { state: 'running' },
    },
  };

  it('follows its model under any order of steps, and never leaves a final state', () => {
    const { bridges } = openTwice();
    const step = fc.record({
      name: fc.constantFrom(...Object.keys(STEPS), 'finish', 'start'),
      by: fc.constantFrom(0, 1),
      cause: fc.constantFrom('cancel', 'deadline'),
      from: fc.constantFrom(...OPEN, ...ENDINGS),
      to: fc.constantFrom(...ENDINGS),
    });
    const reached = new Set();
    const property = fc.property(fc.boolean(), fc.array(step, { maxLength: 30, size: 'max' }), (asks, steps) => {
      const job = newJob(bridges[0], asks);
      let model = { state: asks ? 'awaiting_approval' : 'queued', stop: null };
      let before = job;
      for (const step of steps) {
        STEPS[step.name].apply(bridges[step.by], job, step);
        model = { ...model, ...STEPS[step.name].expect(model, step) };
        const stored = readJob(bridges[1 - step.by], job.id);
        expect(stored).toMatchObject(model);
        expect(latestApproval(bridges[0], job.id)?.state === 'pending').toBe(model.state === 'awaiting_approval');
        if (!OPEN.includes(before.state)) expect(stored).toEqual(before);
        before = stored;
        reached.add(model.state);
      }
    });
    fc.assert(property, { seed: SEED, numRuns: 120 });
    expect(reached).toEqual(new Set([...OPEN, ...ENDINGS, 'denied']));
  });

  it('settles an unknown outcome once', () => {
    const { home, bridges } = openTwice();
    const job = newJob(bridges[0]);
    markRunning(bridges[0], job);
    finishJob(bridges[0], job, 'running', endingOf('unknown'));
    expect(finishJob(bridges[1], job, 'unknown', endingOf('completed'))).toBe(true);
    expect(finishJob(bridges[0], job, 'unknown', endingOf('failed'))).toBe(false);
    const finishes = auditEvents(home).filter(({ action }) => action === 'finish');
    expect(finishes.map(({ outcome }) => outcome)).toEqual(['unknown_exit', 'completed']);
  });
});

describe("a job's texts", () => {
  const [bridge] = openTwice().bridges;

  it('are paged in code points, however they were appended', () => {
    const run = fc.tuple(fc.constantFrom('a', 'ไ', '😀', 'a😀', '\0', '\n'), fc.nat(20_000));
    const piece = fc.array(run, { maxLength: 3 }).map((runs) => runs.map(([unit, n]) => unit.repeat(n)).join(''));
    const page = fc.tuple(fc.nat(100_000), fc.integer({ min: 1, max: 24_000 }));
    const property = fc.property(fc.array(piece, { maxLength: 4 }), fc.array(page), (pieces, pages) => {
      const { id } = newJob(bridge);
      for (const text of pieces) appendText(bridge, id, 'log', text);
      const chars = [...pieces.join('')];
      expect(readText(bridge, id, 'log')).toBe(pieces.join(''));
      for (const [offset, size] of pages) {
        expect(readPage(bridge, id, 'log', offset, size)).toEqual({
          text: chars.slice(offset, offset + size).join(''),
          totalChars: chars.length,
          nextOffset: offset + size < chars.length ? offset + size : null,
        });
      }
    });
    fc.assert(property, { seed: SEED, numRuns: 60 });
  });

  it('keep half a surrogate pair as one replacement character', () => {
    const { id } = newJob(bridge);
    replaceText(bridge, id, 'answer', 'a\ud83db');
    expect(readPage(bridge, id, 'answer', 0, 10)).toMatchObject({ text: 'a\ufffdb', totalChars: 3 });
  });
});
