// What a home cannot use after a rollback, though the older version serves it. The trial cannot see these.
import { existsSync, readdirSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { Home } from '../../core/base/home.js';
import { databaseFile } from '../../core/base/store/database.js';
import { draftsFolder } from '../../core/workspace/drafts/layout.js';

const SIGN_INS =
  'Version 0.1.0 cannot renew the sign-ins that a newer version has used. Connect those OAuth clients again.';
const DRAFTS =
  'Version 0.1.0 cannot run, show or apply drafts. They wait for your next upgrade, unless you run its `bridge jobs prune`.';

/** Warnings for an owner who goes back to `version`. */
export function lossesUnder(home: Home, version: string): string[] {
  if (version !== '0.1.0') return [];
  return [...(hasNewerSignIns(home) ? [SIGN_INS] : []), ...(hasDrafts(home) ? [DRAFTS] : [])];
}

/** Version 0.1.0 stores its own refresh tokens with no kind. */
function hasNewerSignIns(home: Home): boolean {
  if (!existsSync(databaseFile(home))) return false;
  const sqlite = new Sqlite(databaseFile(home));
  try {
    return sqlite.prepare("SELECT 1 FROM auth_records WHERE kind = 'RefreshToken'").get() !== undefined;
  } finally {
    sqlite.close();
  }
}

function hasDrafts(home: Home): boolean {
  return existsSync(draftsFolder(home)) && readdirSync(draftsFolder(home)).length > 0;
}
