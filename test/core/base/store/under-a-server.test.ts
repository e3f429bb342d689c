import { copyFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { query } from '../../../support/processes.js';
import { fakeCodexHome, gone } from '../../jobs/support.js';

async function usedHome() {
  const opened = await fakeCodexHome();
  const first = { prompt: 'SAY:hello', workspace: opened.workspace, request_id: 'first', wait_seconds: 60 };
  const { job_id } = await opened.client.call('codex_submit_task', first);
  // The supervisor writes to the audit log after the job's end, which would refill a folder that is being deleted.
  await gone(query(opened.home, 'SELECT supervisor FROM jobs')[0].supervisor);
  return { ...opened, first, job_id, file: join(opened.home, 'state/bridge.sqlite3') };
}

describe('a server acknowledges no job, not even a retry', () => {
  it.each([
    ['deleted', (file) => rmSync(file)],
    ['deleted with its folder', (file) => rmSync(join(file, '..'), { recursive: true, maxRetries: 5 })],
    ['robbed of its write-ahead log', (file) => rmSync(`${file}-wal`)],
    [
      'replaced',
      (file) => {
        copyFileSync(file, `${file}.backup`);
        renameSync(`${file}.backup`, file);
      },
    ],
  ])('once its database is %s', async (_how, harm) => {
    const { client, first, file } = await usedHome();
    harm(file);
    for (const request_id of ['first', 'second']) {
      expect(await client.refusal('codex_submit_task', { ...first, request_id })).toMatchObject({
        code: 'storage_error',
        message: expect.stringContaining('deleted or replaced'),
      });
    }
  });
});

describe('with the database locked', () => {
  async function lockedHome() {
    const opened = await usedHome();
    const other = new Sqlite(opened.file);
    onTestFinished(() => other.close());
    other.exec('BEGIN IMMEDIATE');
    return { ...opened, second: { ...opened.first, request_id: 'second' }, unlock: () => other.exec('COMMIT') };
  }

  it('a server answers other calls while a submit waits, and takes the job when the lock goes', async () => {
    const { client, second, job_id, unlock } = await lockedHome();
    const submitting = client.call('codex_submit_task', second);
    // A server that was stuck in the submit could answer these only after refusing it.
    for (let call = 0; call < 5; call++) {
      expect((await client.call('codex_task_status', { job_id })).status).toBe('completed');
    }
    unlock();
    expect((await submitting).status).toBe('completed');
  });

  it('a submit is refused in the end, with the true cause, and can be sent again', async () => {
    const { client, second, unlock } = await lockedHome();
    expect(await client.refusal('codex_submit_task', second)).toMatchObject({
      code: 'storage_error',
      message: 'Another process keeps the database locked.',
    });
    unlock();
    expect(await client.call('codex_submit_task', second)).toMatchObject({ status: 'completed', replayed: false });
  });
});
