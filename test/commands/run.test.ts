// `bridge run` in the built product, with the real Codex in the real sandbox.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { writeHome } from '../support/bridge.js';
import { LAUNCHER, runCli } from '../support/cli.js';
import { DRAFT_NEEDS } from '../support/drafts.js';
import { describeNeeding } from '../support/needs.js';
import { runOnTerminal } from '../support/pty.js';
import { scratch } from '../support/scratch.js';
import { closeLater } from '../support/setups.js';
import { withDrafts } from '../toolsets/jobs/support.js';
import { ownerOf } from './jobs/support.js';

const folder = scratch({ 'open/a': '', 'closed/a': '', 'other/.git/HEAD': '', 'other/src/a': '' });
const workspaces = [{ path: join(folder, 'open') }, { path: join(folder, 'closed'), modes: ['read-only'] }];

it.each([
  ['other/src', ['codex'], [], /is in no workspace.*bridge workspace add \S+\/other --write/],
  ['closed', ['codex'], [], /is read-only\. Pass --read.*bridge workspace add \S+\/closed --write/],
  ['open', [], [], /No agent is chosen.*bridge agents add NAME.*claude, codex, .*hermes, opencode/],
  ['open', ['codex'], ['--agent', 'hermes'], /not chosen hermes.*bridge agents add hermes/],
  ['open', ['codex'], ['--agent', 'codx'], /no agent named codx\. Use codex\./],
])('names the way out in %s, with the agents %j and the flags %j', async (place, agents, flags, wayOut) => {
  const home = writeHome(scratch(), { codex: { workspaces }, jobs: { agents } });
  const { exitCode, stderr } = await runCli(['run', 'go', ...flags, '--home', home], { cwd: join(folder, place) });
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(wayOut)]);
});

describeNeeding(DRAFT_NEEDS, 'bridge run', () => {
  let owner;
  beforeAll(async () => {
    owner = await withDrafts();
  });

  function onTerminal(prompt, cwd = owner.workspace) {
    const args = [LAUNCHER, 'run', prompt, '--home', owner.home];
    const terminal = runOnTerminal(process.execPath, args, { env: owner.env, cwd });
    closeLater(terminal.close);
    return terminal;
  }

  it('works on the whole project from a subfolder, shows steps as they come, then the diff and notes, and asks', async () => {
    const inner = join(owner.workspace, 'src');
    mkdirSync(inner);
    const terminal = onTerminal('RUN:echo two > a.txt; touch AGENTS.md\nHOLD:shown\nSAY:All done.', inner);
    await terminal.waitFor(/command {2}echo two/);
    owner.model.release('shown');
    await terminal.waitFor(/│ All done\..*\+two.*AGENTS\.md +can change.*to skip: /s);
    expect(owner.read('a.txt')).toBe('one\n');
    terminal.type('apply\r');
    expect([await terminal.exited, owner.read('a.txt')]).toEqual([0, 'two\n']);
  });

  it('cancels on Ctrl-C, and keeps what the job wrote', async () => {
    const terminal = onTerminal('RUN:touch half.txt\nHOLD:half');
    await owner.model.reached('half');
    terminal.type('\x03');
    expect(await terminal.exited).toBe(130);
    const [, id] = /bridge jobs apply (\w+)/.exec(terminal.output());
    expect((await owner.cli('jobs', 'show', id, '--json')).json()).toMatchObject({
      state: 'cancelled',
      changes: { files: [{ path: 'half.txt' }] },
    });
  });

  it('leaves the draft waiting without a terminal, and with --json', async () => {
    const plain = await owner.cli('run', 'RUN:echo first > b.txt');
    expect([plain.exitCode, plain.stderr]).toEqual([0, expect.stringContaining('echo first')]);
    const [, id] = /\+first.*bridge jobs apply (\w+)/s.exec(plain.stdout);

    const json = await owner.cli('run', '--json', '--follow-up', id, 'RUN:echo second >> b.txt');
    expect(json.json()).toMatchObject({
      ...{ state: 'completed', agent: 'codex', draft: { state: 'waiting' } },
      patch: expect.stringContaining('+first\n+second'),
    });
    expect(owner.git('status', '--porcelain')).not.toContain('b.txt');
  });

  it('frees the copies of expired drafts', async () => {
    const { id } = (await owner.cli('run', '--json', 'SAY:Nothing to change.')).json();
    const copy = join(owner.home, 'state/drafts', id);
    expect(existsSync(copy)).toBe(true);
    ownerOf(owner.home).owner.db.run('UPDATE jobs SET finished = finished - 15 * 86400 WHERE id = ?', id);
    await owner.cli('run', '--read', 'SAY:Again.');
    expect(existsSync(copy)).toBe(false);
  });

  it('prints only the answer with --read, and exits 1 if the job fails', async () => {
    expect(await owner.cli('run', '--read', 'SAY:Forty-two.')).toMatchObject({ exitCode: 0, stdout: 'Forty-two.' });
    const failed = await owner.cli('run', 'FAIL:400');
    expect(failed).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('Codex failed') });
  });
});
