import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Database } from '../../../../src/core/base/store/database.js';
import { scratch } from '../../../support/scratch.js';

const first = { name: 'first', sql: "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')" };
const added = { name: 'added', sql: 'ALTER TABLE notes ADD COLUMN author TEXT' };

function notesWith(file, migrations) {
  const db = Database.openFile(file, migrations);
  const notes = db.all('SELECT * FROM notes');
  db.close();
  return notes;
}

it("applies each migration once, and opens a newer release's additions", () => {
  const file = join(scratch(), 'db');
  expect(notesWith(file, [first])).toEqual([{ text: 'kept' }]);
  expect(notesWith(file, [first, added])).toEqual([{ text: 'kept', author: null }]);
  expect(notesWith(file, [first])).toEqual([{ text: 'kept', author: null }]);
});

it('refuses a database that a newer release changed beyond its reach', () => {
  const file = join(scratch(), 'db');
  notesWith(file, [first, { ...added, breaking: true }]);
  expect(() => notesWith(file, [first])).toThrow('A newer bridge');
});

it('applies nothing of a set of migrations in which one fails', () => {
  const file = join(scratch(), 'db');
  notesWith(file, [first]);
  expect(() => notesWith(file, [first, added, { name: 'broken', sql: 'NOT SQL' }])).toThrow('syntax');
  expect(notesWith(file, [first])).toEqual([{ text: 'kept' }]);
});
