// What happens between a job's submission and its agent's start, with real Codex behind the built server.
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import which from 'which';
import { signalProcess } from '../../../../src/core/os/identity.js';
import { isSandboxRunning } from '../../../../src/core/os/sandbox/processes.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding } from '../../../support/needs.js';
import { killSupervisor } from '../../../support/processes.js';
import { scratch } from '../../../support/scratch.js';
import { newOwner, pathsOf } from './support.js';

/** An owner whose `program` runs a script first. The script finds `tools`, a folder for its own files, in `$T`. */
async function withScript(program, script) {
  const [owner, tools] = [await newOwner(), scratch()];
  const text = `#!/bin/sh\nT=${tools}\n${script}\nexec ${which.sync(program)} "$@"\n`;
  const install = () => writeFileSync(join(tools, program), text, { mode: 0o755 });
  install();
  return { owner, tools, install, serve: () => owner.serve({ env: { PATH: `${tools}:${process.env.PATH}` } }) };
}

const sandboxOf = ({ home }, id) => ({ folder: join(home, 'state/sandboxes', id) });

// The supervisor runs `sync` while it stores the merge base, which lets these tests pause it there, or spoil the base.
describeNeeding(DRAFT_NEEDS, 'a draft without its merge base', () => {
  const PAUSE_ONCE = '[ -e $T/reached ] || { kill -STOP $PPID; touch $T/reached; }';

  it('starts no agent, even if the supervisor is lost, and then runs once in a fresh copy', async () => {
    const { owner, tools, serve } = await withScript('sync', PAUSE_ONCE);
    const first = await serve();
    const id = await first.start('RUN:cat a.txt >> b.txt');
    // So that nothing replaces the supervisor yet.
    await first.close();
    await expect.poll(() => existsSync(join(tools, 'reached'))).toBe(true);
    const sandbox = sandboxOf(owner, id);
    await expect.poll(() => isSandboxRunning(sandbox)).toBe(true);

    await killSupervisor(owner.home);
    await expect.poll(() => isSandboxRunning(sandbox)).toBe(false);
    // Codex would have put its databases beside these.
    expect(readdirSync(join(sandbox.folder, 'home/.codex')).sort()).toEqual(['config.toml', 'rules']);

    writeFileSync(join(owner.workspace, 'a.txt'), 'edited\n');
    const second = await serve();
    await second.call('job_get', { job_id: id });
    const job = await second.ended(id);
    expect([job.state, pathsOf(job)]).toEqual(['completed', ['b.txt']]);
    expect(await second.diff(job)).toMatch(/@@\n\+edited\n$/);
  });

  it.each([
    ['goes on', 'SIGCONT'],
    ['is lost', 'SIGKILL'],
  ])('can be cancelled, and leaves no sandbox and no copy if its supervisor %s', async (_, signal) => {
    const { owner, tools, serve } = await withScript('sync', PAUSE_ONCE);
    const client = await serve();
    const id = await client.start('Cancelled.');
    await expect.poll(() => existsSync(join(tools, 'reached'))).toBe(true);
    const cancelling = client.call('job_cancel', { job_id: id });
    await expect.poll(() => owner.stored(id).stop).toBe('cancel');
    signalProcess(owner.stored(id).supervisor, signal);
    await cancelling;
    expect((await client.ended(id)).state).toBe('cancelled');
    expect([owner.stored(id).started, isSandboxRunning(sandboxOf(owner, id))]).toEqual([null, false]);
    expect([owner.inState('drafts'), owner.inState('sandboxes')]).toEqual([[], []]);
  });

  it('fails if that cannot be stored, and leaves no sandbox and no copy', async () => {
    const { owner, serve } = await withScript('sync', '[ -e $T/spoil ] && mkdir "$2/../copy.json.new"; touch $T/spoil');
    const client = await serve();
    const read = await client.run('Look.', { mode: 'read' });
    for (const more of [{}, { follow_up: read.job_id, mode: 'draft' }]) {
      const { job_id, state } = await client.run('Spoilt.', more);
      expect([state, owner.stored(job_id).started]).toEqual(['failed', null]);
      expect(isSandboxRunning(sandboxOf(owner, more.follow_up ?? job_id))).toBe(false);
      expect([owner.inState('drafts'), owner.inState('sandboxes')]).toEqual([[], [read.job_id]]);
    }
    expect(owner.model.requestsWith('Spoilt.')).toEqual([]);
  });

  it('names the limit that its workspace passes, and leaves nothing', async () => {
    const owner = await newOwner();
    truncateSync(join(owner.workspace, 'a.txt'), 5 * 2 ** 30);
    const job = await (await owner.serve()).run('Look.');
    expect(job).toMatchObject({ state: 'failed', cause: expect.stringContaining('more than 4 GiB') });
    expect([owner.inState('drafts'), owner.inState('sandboxes')]).toEqual([[], []]);
  });
});

describeNeeding(DRAFT_NEEDS, "a server's trial of the sandbox", () => {
  const SCRIPT = `grep -qsa /probe/work /proc/self/fd/4 && echo >> $T/trials
    [ -e $T/broken ] && echo "bwrap: No permissions to create new namespace" >&2 && exit 1`;

  it('is not repeated after a job that completed, unless bubblewrap was replaced', async () => {
    const { tools, install, serve } = await withScript('bwrap', SCRIPT);
    const client = await serve();
    const trialsAfterJob = async () => {
      expect((await client.run('Look.')).state).toBe('completed');
      return readFileSync(join(tools, 'trials'), 'utf8').length;
    };
    const first = await trialsAfterJob();
    expect(await trialsAfterJob()).toBe(first);
    install();
    expect(await trialsAfterJob()).toBe(2 * first);
  });

  it('is repeated after a job that failed, so that the next is refused with the remedy', async () => {
    const { owner, tools, serve } = await withScript('bwrap', SCRIPT);
    const client = await serve();
    await client.run('Look.');
    writeFileSync(join(tools, 'broken'), '');
    expect(await client.run('Broken.')).toMatchObject({ state: 'failed', cause: expect.stringContaining('bwrap') });
    expect(await client.refusal('job_start', { prompt: 'Broken.' })).toMatchObject({ code: 'unavailable' });
    expect(owner.model.requestsWith('Broken.')).toEqual([]);
  });
});
