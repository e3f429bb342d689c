import { expect, it } from 'vitest';
import { notYetIn, storeAuditLines } from '../../src/owner/legacy/audit.js';
import { ownerOf } from '../commands/jobs/support.js';
import { auditEvents, writeHome } from '../support/bridge.js';
import { scratch } from '../support/scratch.js';

it('adds the newest 500 old events to the live audit log, and archives all', () => {
  const { owner, home } = ownerOf(writeHome(scratch()));
  const events = Array.from({ length: 501 }, (_, n) => ({ subject: n }));
  const lines = events.map((event) => JSON.stringify(event));
  owner.db.transaction(() => storeAuditLines(owner, lines));
  expect(auditEvents(home)).toEqual(events.slice(1));
  expect(notYetIn(`${home}/state/legacy/audit.jsonl`, lines)).toEqual([]);
});
