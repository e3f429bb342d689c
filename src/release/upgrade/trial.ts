// Tries a version on a copy of the home, so that a version which cannot serve it changes nothing.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import Sqlite from 'better-sqlite3';
import { BridgeError } from '../../core/base/errors.js';
import { type Home, locateHome } from '../../core/base/home.js';
import { databaseFile } from '../../core/base/store/database.js';
import { digString } from '../../core/base/text/json.js';
import { plainCause } from '../../core/jobs/cause.js';
import { disownLiveJobs } from '../../core/jobs/lifecycle.js';
import { basicEnvironment } from '../../core/os/environment.js';
import { withScratchFolder } from '../files.js';
import { reasonOf } from '../refusals.js';
import { copyEssentials } from './backup.js';
import { versionAt } from './selection.js';

export type Trial = {
  /** Jobs that were queued, running or awaiting approval. */
  liveJobs: number;
  /** The migrations that this version would apply, and after which older versions cannot use the database. */
  breaking: string[];
};

/** A first start may have a large database to migrate. */
const PATIENCE = { timeout: 10 * 60_000 };
const MAX_COMPLAINT_CHARS = 4000;

export function tryVersion(home: Home, root: string): Promise<Trial> {
  return withScratchFolder(async (folder) => {
    const copy = locateHome(folder);
    copyEssentials(home, copy);
    const liveJobs = withDatabase(copy, disownLiveJobs);
    const known = withDatabase(copy, breakingMigrations) ?? [];
    await serveOnce(copy, root).catch((cause: unknown) => {
      const reason = plainCause(reasonOf(cause).replaceAll(copy.root, home.root));
      const message = `Version ${versionAt(root)} cannot serve this home: ${reason}.`;
      throw new BridgeError('conflict', message, 'Nothing was switched.', { cause });
    });
    const breaking = withDatabase(copy, breakingMigrations)?.filter((name) => !known.includes(name));
    return { liveJobs: liveJobs ?? 0, breaking: breaking ?? [] };
  });
}

/** Not `Database.open`, which would apply the migrations of the version that is running. */
function withDatabase<Result>(copy: Home, work: (sqlite: Sqlite.Database) => Result): Result | undefined {
  if (!existsSync(databaseFile(copy))) return undefined;
  const sqlite = new Sqlite(databaseFile(copy));
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

function breakingMigrations(sqlite: Sqlite.Database): string[] {
  return sqlite.prepare<[], string>('SELECT name FROM migrations WHERE breaking').pluck().all();
}

/** Starts the version's server and tries a handshake, the tool list and one write to the database. */
async function serveOnce(copy: Home, root: string): Promise<void> {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(root, 'bin/run.js'), 'serve', '--home', copy.root, '--toolsets', 'core'],
    env: basicEnvironment(),
    stderr: 'pipe',
  });
  let complaint = '';
  transport.stderr?.on('data', (chunk) => {
    complaint = (complaint + chunk).slice(-MAX_COMPLAINT_CHARS);
  });
  const client = new Client({ name: 'bridge upgrade', version: '1' });
  try {
    await client.connect(transport);
    await client.listTools();
    const call = { name: 'bridge_context_create', arguments: { label: 'trial' } };
    const { isError, structuredContent } = await client.callTool(call, undefined, PATIENCE);
    if (isError) throw new Error(digString(structuredContent, 'error', 'message'));
  } catch (cause) {
    throw new Error(/(?<=^Bridge error: ).*|^\w*Error\b.*/m.exec(complaint)?.[0] ?? reasonOf(cause), { cause });
  } finally {
    await client.close();
  }
}
