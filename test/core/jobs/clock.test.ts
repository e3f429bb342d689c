// The clock is set back inside the bridge's processes only. Each wait here would last a day if it went by that clock.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { fakeCodexHome } from './support.js';

async function withClock() {
  const folder = scratch({
    'clock.cjs': `const real = Date.now;
      Date.now = () => real() - (require('node:fs').existsSync(__dirname + '/back') ? 86_400_000 : 0);`,
  });
  const env = { NODE_OPTIONS: `--require ${join(folder, 'clock.cjs')}` };
  return { ...(await fakeCodexHome({ env })), env, setBack: () => writeFileSync(join(folder, 'back'), '') };
}

describe('with the clock set back', () => {
  it('a wait ends on time', async () => {
    const { client, submit, hold, release, setBack } = await withClock();
    const job_id = await submit(hold());
    const waiting = client.call('codex_task_status', { job_id, wait_seconds: 2 });
    await client.call('codex_recent_tasks');
    setBack();
    expect((await waiting).status).toBe('running');
    release();
  });

  it('a job is stopped at its runtime limit', async () => {
    const { owner, submit, result, hold, setBack } = await withClock();
    const id = await submit(hold());
    setBack();
    owner.db.run('UPDATE jobs SET max_runtime_seconds = 1');
    expect((await result(id)).status).toBe('timed_out');
  });

  it('a request expires on time, also for a process that starts afterwards', async () => {
    const { home, owner, client, env, submit, setBack } = await withClock();
    const id = await submit('SAY:never', { mode: 'workspace-write' });
    await client.kill();
    setBack();
    const state = async () => (await runCli(['jobs', 'show', id, '--json', '--home', home], { env })).json().state;
    expect(await state()).toBe('awaiting_approval');
    owner.db.run('UPDATE approvals SET expires = created');
    expect(await state()).toBe('expired');
  });
});
