import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { crashLogOf } from '../../../src/core/jobs/crash-log.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { recordFolder } from '../../../src/core/workspace/changes/layout.js';
import { gone } from '../../core/jobs/support.js';
import { writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';
import { gate, ownerOf, seedJob, withWriteJobs } from './support.js';

function stateFiles(home: string) {
  const paths = readdirSync(join(home, 'state'), { recursive: true }).map((name) => join(home, 'state', name));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

const diskUse = (home: string) => stateFiles(home).reduce((sum, path) => sum + statSync(path).size, 0);

describe('pruning', () => {
  it('previews, then frees the disk, and the request id still never runs twice', async () => {
    const { home, owner, client, cli, project, run, start, submit, end } = await withWriteJobs();
    const folder = project({ big: 'x'.repeat(3_000_000) });
    const prompt = 'a-private-prompt\nRUN:echo ran >> count\nFLOOD:8000000';
    const id = await run(folder, prompt, { request_id: 'once' });
    expect((await cli('jobs', 'prune')).stdout).toContain('Nothing to prune');
    const preview = await cli('jobs', 'prune', '--older-than', '0');
    expect(preview).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('undo will be lost for 1 job') });
    expect(diskUse(home)).toBeGreaterThan(11_000_000);

    await gone(readJob(owner, id).supervisor);
    writeFileSync(crashLogOf(owner.home, id), 'Error: a-private-prompt\n    at somewhere\n');
    const hold = gate();
    const live = await start(project(), `HOLD:${hold.path}`);
    expect((await cli('jobs', 'prune', '--older-than', '0', '--yes')).stdout).toContain('Pruned 1 job.');
    hold.open();
    await end(live);
    // Its supervisor removes a file from the state after the job has ended.
    await gone(readJob(owner, live).supervisor);
    expect(diskUse(home)).toBeLessThan(1_000_000);
    expect(existsSync(recordFolder(owner.home, id))).toBe(false);
    // In a process of its own: closing the database file here would drop this process's locks on it.
    expect(spawnSync('grep', ['-rl', 'a-private-prompt', home]).status).toBe(1);

    expect(await submit(folder, prompt, { request_id: 'once' })).toBe(id);
    expect(readFileSync(join(folder, 'count'), 'utf8')).toBe('ran\n');
    const result = await client.call('codex_task_result', { job_id: id });
    expect(result).toMatchObject({ status: 'completed', pruned: true, output: '' });
    expect((await cli('jobs', 'undo', id, '--yes')).stderr).toContain('The job was pruned');
  });

  it('is done by serve under a retention setting, sparing young jobs and unknown outcomes', async () => {
    const { home, owner } = ownerOf(writeHome(scratch(), { retention: { days: 30 } }));
    for (let index = 0; index < 120; index++) seedJob(owner, `old_${index}`, { daysAgo: 31 });
    seedJob(owner, 'ask_old', { agent: 'ask', daysAgo: 8 });
    seedJob(owner, 'ask_young', { agent: 'ask', daysAgo: 6 });
    seedJob(owner, 'unsettled', { daysAgo: 31, state: 'unknown' });
    seedJob(owner, 'young', { daysAgo: 29 });
    await serve(home);
    const withText = () => owner.db.all('SELECT job_id FROM job_texts ORDER BY job_id').map(({ job_id }) => job_id);
    await expect.poll(withText).toEqual(['ask_young', 'unsettled', 'young']);
    expect(owner.db.count('SELECT count(*) FROM jobs')).toBe(124);
  });
});
