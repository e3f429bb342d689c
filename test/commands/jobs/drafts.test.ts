// The owner's side of drafts, on the built product. Real Codex makes each draft, in the real sandbox.
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { startUi } from '../../owner/page/support.js';
import { auditEvents } from '../../support/bridge.js';
import { LAUNCHER, runCli } from '../../support/cli.js';
import { DRAFT_NEEDS, writeDraftHome } from '../../support/drafts.js';
import { describeNeeding } from '../../support/needs.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, serve } from '../../support/setups.js';
import { ownerOf } from './support.js';

const lines = (edits = {}) => Array.from({ length: 20 }, (_, n) => `${edits[n + 1] ?? `line ${n + 1}`}\n`).join('');
const edit = (line, text) => `RUN:sed -i '${line}s/.*/${text}/' a.txt`;

let model;
beforeAll(async () => {
  model = await startScriptedModel();
  closeLater(model.close);
});

async function setUp({ files = {}, config = {} } = {}) {
  const made = writeDraftHome(scratch(), model.url, {
    files: { 'a.txt': lines(), ...files },
    config: { toolsets: ['core', 'jobs'], ...config },
  });
  const { home, workspace, env, git } = made;
  git('config', 'user.name', 'Owner');
  git('config', 'user.email', 'owner@example.com');
  const client = await serve(home, { env });
  const cli = (...args) => runCli([...args, '--home', home], { env });
  const start = async (prompt, more = {}) =>
    (await client.call('job_start', { prompt, wait_seconds: 0, ...more })).job_id;
  const end = async (id) => {
    expect((await client.call('job_get', { job_id: id, wait_seconds: 60 })).state).toBe('completed');
    return id;
  };
  return {
    ...made,
    client,
    cli,
    start,
    end,
    db: ownerOf(home).owner.db,
    draft: async (prompt, more) => end(await start(prompt, more)),
    fate: async (id) => (await cli('jobs', 'show', id, '--json')).json().draft,
    read: (name) => fs.readFileSync(join(workspace, name), 'utf8'),
    write: (changes) => writeFiles(workspace, changes),
    copies: () => ['drafts', 'sandboxes'].flatMap((name) => fs.readdirSync(join(home, 'state', name))),
    /** Rewrites sections of the config. */
    reconfigure(sections) {
      const file = join(home, 'bridge-config.json');
      fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), ...sections }));
    },
    terminal(...args) {
      const terminal = runOnTerminal(process.execPath, [LAUNCHER, ...args, '--home', home], { env });
      closeLater(terminal.close);
      return terminal;
    },
  };
}

describeNeeding(DRAFT_NEEDS, 'the owner of a draft', () => {
  it('applies three drafts that ran at once while they edited, with no approval before the work', async () => {
    const { start, end, cli, read, write, copies, db, home, workspace, env } = await setUp();
    const names = ['first', 'second', 'third'];
    const ids = [];
    for (const [n, name] of names.entries())
      ids.push(await start(`${edit(2 + 5 * n, name)}\nHOLD:${name}\nRUN:echo ${name} > ${name}`, { title: name }));
    await Promise.all(names.map(model.reached));
    write({ 'a.txt': lines({ 18: 'owner' }) });
    names.forEach(model.release);
    await Promise.all(ids.map(end));
    expect(read('a.txt')).toBe(lines({ 18: 'owner' }));
    expect(db.count('SELECT count(*) FROM approvals')).toBe(0);

    const waiting = (await cli('approvals', '--json')).json();
    expect(waiting.approvals).toEqual([]);
    expect(waiting.drafts.map(({ title }) => title).sort()).toEqual(names);
    expect((await cli('jobs', 'list', '--agent', 'codex')).stdout).toMatch(/needs review +codex .* third\n/);
    expect((await runCli([], { env: { ...env, BRIDGE_HOME: home } })).stdout).toContain('for your review: 3 drafts.');

    const applies = await Promise.all(ids.map((id) => cli('jobs', 'apply', id, '--yes', '--json')));
    expect(applies.map((apply) => apply.json().draft?.state)).toEqual(['applied', 'applied', 'applied']);
    expect(read('a.txt')).toBe(lines({ 2: 'first', 7: 'second', 12: 'third', 18: 'owner' }));
    expect(names.map(read)).toEqual(['first\n', 'second\n', 'third\n']);
    expect(copies()).toEqual([]);
    expect(fs.readFileSync(join(home, 'state/written-folders'), 'utf8')).toContain(`written "${workspace}"`);
    const audited = auditEvents(home).filter(({ action }) => action === 'apply');
    expect(audited.map(({ outcome, details }) => [outcome, details.by])).toEqual(Array(3).fill(['applied', 'owner']));
  });

  it('gets what was shown, though a follow-up ends meanwhile, and can apply that afterwards', async () => {
    const { draft, terminal, cli, read, git, client } = await setUp();
    const first = await draft(`${edit(2, 'shown')}\nRUN:echo x > scrap`);
    const apply = terminal('jobs', 'apply', first);
    await apply.waitFor('+shown');
    await apply.waitFor('Apply it?');
    const second = await draft(`${edit(2, 'unseen')}\nRUN:rm scrap`, { follow_up: first });
    apply.type('y\r');
    await apply.waitFor(`The rest of the draft waits: bridge jobs apply ${second.slice(0, 12)}`);
    expect([read('a.txt'), read('scrap')]).toEqual([lines({ 2: 'shown' }), 'x\n']);
    expect((await cli('jobs', 'diff', first)).stderr).toContain('its work is not in this diff');

    expect((await cli('jobs', 'diff', second)).stderr).toContain('1 path that you applied earlier, such as scrap');
    expect((await cli('jobs', 'apply', second, '--yes')).exitCode).toBe(0);
    expect([read('a.txt'), git('status', '--short')]).toEqual([lines({ 2: 'unseen' }), ' M a.txt\n']);
    expect((await cli('jobs', 'apply', first, '--yes')).stderr).toContain('was applied after this job');
    const refusal = await client.refusal('job_start', { prompt: 'More', follow_up: second });
    expect(refusal.message).toBe('That draft was applied, so it takes no follow-up.');

    await cli('jobs', 'undo', first, '--yes');
    expect([read('a.txt'), read('scrap')]).toEqual([lines({ 2: 'shown' }), 'x\n']);
    await cli('jobs', 'undo', first, '--yes');
    expect(git('status', '--short')).toBe('');
  });

  it('is told of conflicts and read-only folders, and applies in parts, undoes, commits and branches', async () => {
    const { draft, cli, read, write, git, fate, reconfigure, config, workspace } = await setUp({
      files: { 'vendor/v': 'v\n' },
    });
    const id = await draft(`${edit(2, 'draft')}\nRUN:echo b > b; echo w > vendor/v`, { title: 'Tidy up' });
    const apply = (...args) => cli('jobs', 'apply', id, ...args);
    expect([(await apply()).exitCode, (await apply('--dry-run')).exitCode]).toEqual([2, 0]);
    const grant = (...workspaces) => reconfigure({ codex: { ...config.codex, workspaces } });
    grant({ path: workspace, modes: ['read-only'] });
    expect((await apply('--yes', '--json')).json().error.code).toBe('policy_denied');
    grant({ path: workspace }, { path: join(workspace, 'vendor'), modes: ['read-only'] });
    for (const flags of [[], ['--branch', 'side']])
      expect((await apply('--yes', ...flags)).stderr).toContain('Nothing was changed: vendor/v lies in a folder where');
    grant({ path: workspace });
    write({ 'a.txt': lines({ 2: 'owner' }) });
    const conflict = await apply('--yes');
    expect([conflict.exitCode, conflict.stderr]).toEqual([1, expect.stringContaining('a.txt was changed by you too')]);
    expect([git('status', '--short'), (await fate(id)).state]).toEqual([' M a.txt\n', 'waiting']);

    expect((await apply('b', '--yes', '--json')).json().draft).toMatchObject({ state: 'partly_applied', waits: true });
    write({ 'a.txt': lines() });
    expect((await apply('a.txt', 'vendor', '--yes', '--json')).json().draft.state).toBe('applied');
    await cli('jobs', 'undo', id, '--yes');
    expect([git('status', '--short'), (await fate(id)).state]).toEqual(['?? b\n', 'partly_applied']);
    expect((await cli('jobs', 'undo', id, '--yes')).stdout).toContain('To apply it again: bridge jobs apply');
    expect([git('status', '--short'), (await fate(id)).state]).toEqual(['', 'undone']);

    expect((await apply('--branch', 'side', '--yes')).stdout).toContain("The branch side has the draft's edits to 3");
    expect([git('status', '--short'), git('show', 'side:b')]).toEqual(['', 'b\n']);
    expect((await cli('jobs', 'undo', id, '--yes')).stderr).toContain('Delete the branch side');
    write({ 'a.txt': lines({ 18: 'owner' }) });
    await apply('--commit', '--yes');
    expect([git('log', '--format=%s'), git('show', 'HEAD:a.txt')]).toEqual(['Tidy up\nBegin\n', lines({ 2: 'draft' })]);
    expect(read('a.txt')).toBe(lines({ 2: 'draft', 18: 'owner' }));
    expect((await cli('jobs', 'undo', id, '--yes')).stdout).toContain('git shows the undo as uncommitted changes');
    expect(git('status', '--short')).toContain(' D b\n');
  });

  it('finishes an apply that was killed, which nothing discards or prunes meanwhile', async () => {
    const { draft, cli, git, fate, home, env, workspace } = await setUp();
    const id = await draft('RUN:echo 1 > one; echo 2 > two');
    const killer = `const fs = require('node:fs'), rename = fs.renameSync;
      fs.renameSync = (from, to) => (String(to).endsWith('/two') ? process.kill(process.pid, 'SIGKILL') : rename(from, to));
      require('node:module').syncBuiltinESMExports();`;
    const NODE_OPTIONS = `--require ${join(scratch({ 'kill.cjs': killer }), 'kill.cjs')}`;
    await runCli(['jobs', 'apply', id, '--yes', '--home', home], { env: { ...env, NODE_OPTIONS } });
    expect(['one', 'two'].map((name) => fs.existsSync(join(workspace, name)))).toEqual([true, false]);
    expect(await fate(id)).toMatchObject({ state: 'apply_unfinished', waits: true, expires: null });
    expect((await cli('jobs', 'discard', id)).stderr).toContain('stopped part way');
    expect((await cli('jobs', 'prune', '--older-than', '0', '--yes', '--json')).json().pruned).toBe(0);
    expect((await cli('jobs', 'apply', id, '--yes', '--json')).json().draft.state).toBe('applied');
    expect(git('status', '--short')).toBe('?? one\n?? two\n');

    expect((await cli('jobs', 'prune', '--older-than', '0', '--yes', '--json')).json().pruned).toBe(1);
    expect(fs.readdirSync(join(home, 'state/changes/records'))).toEqual([]);
    expect((await fate(id)).state).toBe('applied');
    expect((await cli('jobs', 'undo', id, '--yes')).stderr).toContain('pruned');
  });

  it('sees the notes, refused hosts and files that are not applied, in the terminal and on the page', async () => {
    const notices = join(scratch(), 'notices');
    const { draft, cli, home, git, workspace } = await setUp({
      files: { '.gitignore': 'dist\n' },
      config: { notify: { command: ['sh', '-c', `cat >> ${notices}`] } },
    });
    const script = [
      `RUN:echo '{"scripts":{"<b>postinstall":"x"}}' > package.json; mkdir dist; echo x > dist/out; echo KEY=$((6 * 7)) > .env`,
      'RUN:curl -sS http://packages.invalid/',
    ];
    const id = await draft(script.join('\n'), { title: 'Add a script' });
    for (const command of [
      ['jobs', 'show', id],
      ['jobs', 'diff', id],
      ['jobs', 'apply', id, '--dry-run'],
      ['approvals'],
    ]) {
      const { stdout, stderr } = await cli(...command);
      const said = stdout + stderr;
      expect(said).toMatch(/check +package.json +can run when packages are installed.*: scripts.<b>postinstall/);
      expect(said).toMatch(/omit +\.env +it is protected\n +omit +dist\/? +git ignores it/);
      expect(said.split(`bridge workspace allow ${workspace} packages.invalid`)).toHaveLength(2);
      expect(said).not.toContain('KEY=42');
    }
    await expect
      .poll(() => JSON.parse(fs.readFileSync(notices, 'utf8')))
      .toMatchObject({ agent: 'codex', draft: 'waiting' });

    const { url, password } = await startUi(home);
    const form = {
      method: 'POST',
      headers: { origin: url },
      body: new URLSearchParams({ password }),
      redirect: 'manual',
    };
    const cookie = (await fetch(`${url}/sign-in`, form)).headers.get('set-cookie').split(';')[0];
    const page = async (path) => (await fetch(url + path, { headers: { cookie } })).text();
    expect(await page('/')).toMatch(/Drafts to review.*Add a script.*needs review/s);
    const shown = await page(`/jobs/${id}`);
    for (const text of [
      'scripts.&lt;b&gt;postinstall',
      'git ignores it',
      `bridge jobs apply ${id.slice(0, 12)}`,
      '1 file, +1 -0',
    ])
      expect(shown).toContain(text);
    expect(shown).not.toContain('/undo"');

    await cli('jobs', 'apply', id, '--yes');
    expect(git('status', '--short', '--ignored')).toBe('?? package.json\n');
    expect(await page('/')).toContain('Nothing is waiting');
  });

  it('is asked about each draft in `bridge approvals`, where a new request goes first', async () => {
    const { draft, terminal, fate, git, client, workspace } = await setUp();
    const ids = [await draft('RUN:echo 1 > one'), await draft('RUN:echo 2 > two'), await draft('RUN:echo 3 > three')];
    const inbox = terminal('approvals');
    const answer = async (shown, word) => {
      await inbox.waitFor(shown);
      await inbox.waitFor('press Enter to skip');
      inbox.type(`${word}\r`);
    };
    await inbox.waitFor('Type apply or discard');
    await client.call('codex_submit_task', { workspace, prompt: 'In place', mode: 'workspace-write' });
    await answer('In place', 'deny');
    await answer('+1', 'apply');
    await answer('+2', 'discard');
    await answer('+3', '');
    expect(await inbox.exited).toBe(0);
    expect((await Promise.all(ids.map(fate))).map(({ state }) => state)).toEqual(['applied', 'discarded', 'waiting']);
    expect(git('status', '--short')).toBe('?? one\n');
  });

  it('frees the disk by a discard, by expiry and by uninstalling, and never by pruning a draft that waits', async () => {
    const { draft, start, end, cli, fate, copies, client, db, home } = await setUp();
    const big = await start('RUN:head -c 3000000 /dev/urandom > big; mkdir -p shut/in; chmod 0 shut\nHOLD:big');
    await model.reached('big');
    for (const verb of ['discard', 'apply', 'diff'])
      expect((await cli('jobs', verb, big)).stderr).toContain('has not ended');
    model.release('big');
    await end(big);
    const large = () =>
      fs
        .readdirSync(join(home, 'state'), { recursive: true })
        .filter((name) => fs.lstatSync(join(home, 'state', name)).size === 3_000_000);
    expect((await cli('doctor')).stdout).toMatch(/Open drafts take \d/);
    expect((await cli('jobs', 'discard', big, '--reason', 'x'.repeat(2001))).stderr).toContain('longer than 2000');
    expect((await cli('jobs', 'discard', big, '--reason', 'Too big')).stdout).toBe('Discarded.');
    expect([large(), copies()]).toEqual([[], []]);
    expect(JSON.stringify(await client.call('job_get', { job_id: big }))).toContain('Too big');
    expect((await cli('jobs', 'apply', big, '--yes')).stderr).toContain('was discarded');
    expect((await cli('jobs', 'diff', big)).stdout).toContain('Binary files');

    const [old, recent, empty] = await Promise.all(
      ['RUN:touch old', 'RUN:touch recent', 'SAY:no'].map((prompt) => draft(prompt)),
    );
    const pruning = (await cli('jobs', 'prune', '--older-than', '0', '--yes', '--json')).json();
    expect([pruning.pruned, pruning.open_drafts.sort()]).toEqual([2, [old, recent].sort()]);
    expect((await fate(empty)).state).toBe('no_changes');
    const age = (id, days) => db.run('UPDATE jobs SET finished = finished - ? WHERE id = ?', days * 86_400, id);
    age(old, 14);
    age(recent, 13.9);
    expect((await cli('approvals', '--json')).json().drafts.map(({ id }) => id)).toEqual([recent]);
    expect([(await fate(old)).state, copies()]).toEqual(['expired', [recent, recent]]);
    expect((await client.refusal('job_start', { prompt: 'More', follow_up: old })).message).toContain('has expired');

    await client.close();
    expect((await cli('uninstall', '--purge', '--yes')).stdout).toContain('That loses 1 draft');
    expect(fs.existsSync(home)).toBe(false);
  });
});
