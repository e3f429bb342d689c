import fc from 'fast-check';
import { expect, it } from 'vitest';
import { titleOf } from '../../../src/core/agents/drafts/title.js';
import { Database } from '../../../src/core/base/store/database.js';
import { MIGRATIONS } from '../../../src/core/base/store/migrations/index.js';
import { jobSearch } from '../../../src/core/base/store/migrations/job-search.js';
import { WITHDRAWN } from '../../../src/core/jobs/cancel.js';
import { jobWorkspaces, searchJobs } from '../../../src/core/jobs/search.js';
import { replaceText } from '../../../src/core/jobs/texts.js';
import { amendOutcome, eraseContent } from '../../../src/core/jobs/writes.js';
import { ownerOf, seedJob } from '../../commands/jobs/support.js';
import { writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';

const newOwner = () => ownerOf(writeHome(scratch())).owner;
const found = (owner, search) => searchJobs(owner, search, 10).map(({ id }) => id);

it('finds a word exactly where the shown title has it, in any case', () => {
  const owner = newOwner();
  const job = seedJob(owner, 'job');
  const text = (unit, maxLength) => fc.string({ unit: fc.constantFrom(...unit), minLength: 1, maxLength });
  const letters = "aAéÉжЖ*?[]^-%_'ไ😀";
  fc.assert(
    fc.property(text(`${letters} \n\t`, 30), text(letters, 2), (prompt, word) => {
      replaceText(owner, job.id, 'prompt', prompt);
      const expected = titleOf(owner, job).toLowerCase().includes(word.toLowerCase());
      expect(found(owner, { words: [word] })).toEqual(expected ? ['job'] : []);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("finds jobs from before the index, a draft by its own title and agent, and no pruned job's title", () => {
  const file = `${scratch()}/bridge.sqlite3`;
  const old = {
    db: Database.openFile(
      file,
      MIGRATIONS.filter((migration) => migration !== jobSearch),
    ),
  };
  seedJob(old, 'plain', { texts: { prompt: '\r\n Fix the menu\r\nand the sign' }, daysAgo: 1 });
  seedJob(old, 'draft', { agent: 'draft', texts: { prompt: 'Fix the door' } });
  old.db.run(
    `UPDATE jobs SET spec = '{"agent":"hermes","title":"A new menu"}', workspace = '/shop' WHERE id = 'draft'`,
  );
  const owner = { db: Database.openFile(file, MIGRATIONS) };
  expect(found(owner, { words: ['menu'] })).toEqual(['draft', 'plain']);
  expect(found(owner, { words: ['MENU', 'fix'] })).toEqual(['plain']);
  expect(found(owner, { words: ['sign'] })).toEqual([]);
  expect(found(owner, { agent: 'hermes' })).toEqual(['draft']);
  expect(found(owner, { words: ['menu'], ids: ['plain'] })).toEqual(['plain']);
  expect(found(owner, { ids: [] })).toEqual([]);
  expect(jobWorkspaces(owner)).toEqual(['/shop']);
  eraseContent(owner.db, 'draft');
  expect(found(owner, { words: ['menu'] })).toEqual(['plain']);
});

it('counts a withdrawn request as cancelled', () => {
  const owner = newOwner();
  for (const [id, state] of Object.entries({ denied: 'denied', withdrawn: 'denied', stopped: 'cancelled' })) {
    seedJob(owner, id, { state });
  }
  amendOutcome(owner.db, 'withdrawn', { cause: WITHDRAWN });
  expect(found(owner, { state: 'cancelled' })).toEqual(['stopped', 'withdrawn']);
  expect(found(owner, { state: 'denied' })).toEqual(['denied']);
});
