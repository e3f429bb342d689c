// A killed server or apply leaves nothing behind for good, in the home or in the owner's folder.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { connect } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { DRAFT_NEEDS, writeDraftHome } from '../../support/drafts.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';

async function withDraft() {
  const fake = new URL('../../support/fake-acp-agent.js', import.meta.url);
  const script = join(scratch({ 'agent.mjs': fs.readFileSync(fake, 'utf8') }), 'agent.mjs');
  // It edits, and then exits without asking any model.
  const agent = {
    ...{ program: process.execPath, args: [script, '{"obeys":true}'], shared_paths: [script] },
    ...{ url: 'http://model.invalid/v1', models: ['none'] },
  };
  const owner = writeDraftHome(scratch(), agent.url, {
    agents: ['fake'],
    files: { 'a.txt': 'one\n', 'sub/b.txt': 'one\n' },
    jobs: { custom_agents: { fake: agent } },
    config: { toolsets: ['jobs'] },
  });
  const client = await serve(owner.home, { env: owner.env });
  const prompt = 'RUN:echo job > a.txt; echo job > sub/b.txt; kill $PPID';
  const { job_id: id } = await client.call('job_start', { prompt, wait_seconds: 60 });
  await client.close();
  return { ...owner, id };
}

/** An environment in which Node is killed when it calls that function of `fs` with a path that has this ending. */
function killedAt(env, call, ending) {
  const killer = `const fs = require('node:fs'), call = fs.${call};
    fs.${call} = (...args) => args.some((path) => String(path).endsWith('${ending}')) ? process.kill(process.pid, 'SIGKILL') : call(...args);
    require('node:module').syncBuiltinESMExports();`;
  return { ...env, NODE_OPTIONS: `--require ${join(scratch({ 'kill.cjs': killer }), 'kill.cjs')}` };
}

/** An environment in which Node is killed part way through the removal of a change record. */
function killedWhileRemoving(env) {
  const killer = `const fs = require('node:fs'), rm = fs.rmSync;
    fs.rmSync = (path, options) => {
      const report = ['', '/report', '/report-deleted'].map((part) => path + part).find((at) => fs.existsSync(at + '/summary.json'));
      if (!report) return rm(path, options);
      for (const name of ['summary.json', 'changes.jsonl']) rm(report + '/' + name);
      process.kill(process.pid, 'SIGKILL');
    };
    require('node:module').syncBuiltinESMExports();`;
  return { ...env, NODE_OPTIONS: `--require ${join(scratch({ 'kill.cjs': killer }), 'kill.cjs')}` };
}

describeNeeding(DRAFT_NEEDS, 'after a kill', () => {
  it('the next server removes a trial sandbox, and the attachments of a job that was never stored', async () => {
    const { home, env, id } = await withDraft();
    const list = (folder) => fs.readdirSync(join(home, 'state', folder));
    const folders = () => [...list('.').filter((name) => name.startsWith('probe-')), ...list('sandboxes')];
    for (const file of ['/forwarder.cjs', '/brief.txt']) {
      const doomed = await connect(home, { env: killedAt(env, 'writeFileSync', file) });
      const attachments = [{ name: 'brief.txt', text: 'private' }];
      await expect(doomed.call('job_start', { prompt: 'Work', attachments })).rejects.toThrow('Connection closed');
      expect(folders().length).toBeGreaterThan(1);
    }
    await serve(home, { env });
    await vi.waitFor(() => expect(folders()).toEqual([id]), { timeout: 60_000, interval: 200 });
  });

  it('an undo removes the half-written file of a path that it leaves out', async () => {
    const { home, env, id, workspace, git } = await withDraft();
    await runCli(['jobs', 'apply', id, '--yes', '--home', home], { env: killedAt(env, 'renameSync', '/sub/b.txt') });
    expect(git('status', '--short')).toContain('?? sub/.bridge-undo-');
    writeFiles(workspace, { 'sub/b.txt': 'owner\n' });
    await runCli(['jobs', 'undo', id, '--skip-conflicts', '--yes', '--home', home], { env });
    expect(git('status', '--short')).toBe(' M sub/b.txt\n');
  });

  it("a draft can be applied and undone again, though an undo had removed only part of an apply's record", async () => {
    const { home, env, id, git } = await withDraft();
    const run = (command, more = {}) => runCli(['jobs', command, id, '--yes', '--home', home], { env, ...more });
    await run('apply');
    await run('undo', { env: killedWhileRemoving(env) });
    expect((await run('undo')).stderr).toContain('No file of your workspace holds an apply');
    await run('apply');
    expect(git('status', '--short')).toBe(' M a.txt\n M sub/b.txt\n');
    await run('undo');
    expect([git('status', '--short'), fs.readdirSync(join(home, 'state/changes/records'))]).toEqual(['', [id]]);
  });

  it('a job can still be shown, though pruning had removed only part of its record', async () => {
    const { home, env, id } = await withDraft();
    const run = (args, more = {}) => runCli(['jobs', ...args, '--home', home], { env, ...more });
    const prune = ['prune', '--older-than', '0', '--yes'];
    await run(['discard', id]);
    await run(prune, { env: killedWhileRemoving(env) });
    const records = () => fs.readdirSync(join(home, 'state/changes/records'));
    expect(records()).toEqual([id]);
    expect(await run(['show', id])).toMatchObject({ stdout: expect.stringContaining(id), stderr: '' });
    await run(prune);
    expect(records()).toEqual([]);
  });
});
