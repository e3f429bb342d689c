// What a home cannot use after a rollback, though the older version serves it. The trial cannot see these.
import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { Home } from '../../core/base/home.js';
import { databaseFile } from '../../core/base/store/database.js';

/** `sql` finds a row if the home is affected. */
type Loss = { sql: string; text: string };

const LOSSES: Record<string, Loss[]> = {
  '0.1.0': [
    {
      sql: "SELECT 1 FROM auth_records WHERE kind = 'RefreshToken'",
      text: 'cannot renew the sign-ins that a newer version has used. Connect those OAuth clients again.',
    },
    {
      sql: "SELECT 1 FROM jobs WHERE agent = 'draft'",
      text: 'cannot run, show or apply drafts. They wait for your next upgrade, unless you run its `bridge jobs prune`.',
    },
  ],
};

/** Warnings for an owner who goes back to `version`. */
export function lossesUnder(home: Home, version: string): string[] {
  const losses = LOSSES[version];
  if (!losses || !existsSync(databaseFile(home))) return [];
  const sqlite = new Sqlite(databaseFile(home));
  try {
    return losses.filter(({ sql }) => sqlite.prepare(sql).get()).map(({ text }) => `Version ${version} ${text}`);
  } finally {
    sqlite.close();
  }
}
