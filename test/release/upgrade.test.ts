import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { exclusively } from '../../src/core/os/lock.js';
import { createVersionFolder, installPackage } from '../../src/release/upgrade/install.js';
import { ROOT, runCli } from '../support/cli.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { query } from '../support/processes.js';
import { GIT_AND_GPG, Project, saved, sha256, writeSums } from '../support/release.js';
import {
  allowSlowInstalls,
  codexHome,
  copyCheckout,
  cutRelease,
  editFile,
  installEnvironment,
  readJson,
} from '../support/release-self.js';
import { scratch } from '../support/scratch.js';
import { startScriptedModel } from '../support/scripted-model.js';
import { closeLater, serve } from '../support/setups.js';

const FIRST = readJson(ROOT, 'package.json').version;
const ADDED_COLUMN = "{ name: 'priority', sql: 'ALTER TABLE jobs ADD COLUMN priority INTEGER NOT NULL DEFAULT 0' }";

allowSlowInstalls();

// One home goes through these in order. The checkout is its first copy, and every command starts from its launcher.
describeNeeding(GIT_AND_GPG, 'bridge upgrade', () => {
  let project: Project;
  let newKey: string;
  let npmEnv;
  let model;
  let home: string;
  let workspace: string;
  let env;
  /** 90.0.0 is signed by the old key and brings the new one. 91.0.0 is signed by the new key, and adds a column. */
  let v90;
  let v91;
  let held: string;
  let firstServer;

  const bridge = (...args: string[]) => runCli([...args, '--home', home], { env: npmEnv });
  const upgradeTo = ({ tag, assets }, ...more: string[]) =>
    bridge('upgrade', tag, '--repo', project.repo, '--assets', assets, ...more);
  const running = async () => (await bridge('version', '--json')).json().version;
  const installed = () =>
    readdirSync(join(home, 'versions'))
      .filter((name) => name !== 'selected.json')
      .sort();
  const refused = (exitCode: number, words: string) => ({ exitCode, stderr: expect.stringContaining(words) });

  /** The release with its package edited, and signed by the maintainer all the same. */
  function repacked({ tag, file }, signer: string, edit: (root: string) => void) {
    const cwd = scratch();
    execFileSync('tar', ['-xzf', file], { cwd });
    edit(join(cwd, 'package'));
    project.assets = scratch();
    execFileSync('tar', ['-czf', join(project.assets, `hermes-bridge-${tag}.tgz`), 'package'], { cwd });
    writeSums(project.assets);
    return { tag, assets: project.signSums([signer]).assets };
  }

  beforeAll(async () => {
    model = await startScriptedModel();
    closeLater(model.close);
    ({ home, workspace, env } = codexHome(model.url));
    npmEnv = installEnvironment();
    const gpg = new Gpg();
    project = new Project(gpg, gpg.createKey(), {});
    newKey = gpg.createKey();
    copyCheckout(project.repo);
    const trust = (key: string) => ['release', 'trust', 'add', saved(gpg.export(key)), '--fingerprint', key];
    await bridge(...trust(project.key));
    await runCli([...trust(newKey), '--manifest'], { cwd: project.repo });
    v90 = await cutRelease(project, '90.0.0', project.key);
    const migrations = join(project.repo, 'src/core/base/store/migrations/index.ts');
    appendFileSync(migrations, `MIGRATIONS.push(${ADDED_COLUMN});\n`);
    v91 = await cutRelease(project, '91.0.0', newKey);

    firstServer = await serve(home, { env });
    held = (await firstServer.call('codex_submit_task', { prompt: 'HOLD:upgrade\nSAY:outlived', workspace })).job_id;
    await model.reached('upgrade');
    closeLater(() => model.release('upgrade'));
  });

  it('installs nothing that fails verification', async () => {
    expect(await upgradeTo(v91)).toMatchObject(refused(4, newKey.slice(-16)));
    const assets = scratch();
    cpSync(v90.assets, assets, { recursive: true });
    appendFileSync(join(assets, 'hermes-bridge-90.0.0.tgz'), '\0');
    expect(await upgradeTo({ ...v90, assets })).toMatchObject(refused(3, 'SHA256SUMS lists'));
    expect(existsSync(join(home, 'versions'))).toBe(false);
  });

  it('installs no package that changed after it was verified, and none of another tag', async () => {
    const verified = { tag: v90.tag, file: v91.file, sha256: sha256(readFileSync(v90.file)) };
    await expect(installPackage(verified, scratch())).rejects.toThrow('has changed since it was verified');
    const other = { ...verified, tag: v91.tag, file: v90.file };
    await expect(installPackage(other, scratch())).rejects.toThrow('is not a release of hermes-bridge');
  });

  it('runs one upgrade or rollback at a time', async () => {
    const rollback = await exclusively(locateHome(home), 'upgrade', () => bridge('upgrade', '--rollback'));
    expect(rollback.stderr).toContain('Another upgrade is running.');
  });

  it('does not switch to a release that cannot serve', async () => {
    const crashing = repacked(v90, project.key, (root) =>
      appendFileSync(join(root, 'dist/launch.js'), 'throw new Error("bad build");'),
    );
    expect(await upgradeTo(crashing)).toMatchObject(
      refused(1, 'Version 90.0.0 cannot serve this home: Error: bad build.'),
    );
    expect([installed(), await running()]).toEqual([[], FIRST]);
  });

  it('switches, after a private backup that can serve as a home', async () => {
    const result = await upgradeTo(v90, '--json');
    const { backup, folder, ...facts } = result.json();
    expect(facts, result.stderr).toMatchObject({ switched: true, from: FIRST, to: '90.0.0' });
    expect((await bridge('version', '--verify', '--json')).json()).toMatchObject({
      ok: true,
      release_identifier: 'v90.0.0',
    });
    expect(query(backup, 'SELECT id, state FROM jobs')).toEqual([{ id: held, state: 'running' }]);
    for (const file of ['bridge-config.json', 'release-signers.json', 'state/audit.jsonl']) {
      expect(readFileSync(join(backup, file), 'utf8'), file).toBe(readFileSync(join(home, file), 'utf8'));
    }
    for (const path of [backup, folder]) expect(statSync(path).mode & 0o777).toBe(0o700);
    expect((await upgradeTo(v90)).stdout).toContain('Version 90.0.0 is running already.');
  });

  it('leaves other homes on the first copy, and finds this one however it is named', async () => {
    const versionWith = async (args: string[], env = {}) =>
      (await runCli(['version', '--json', ...args], { env })).json().version;
    expect(await versionWith([])).toBe(FIRST);
    expect(await versionWith([`--home=${home}`])).toBe('90.0.0');
    expect(await versionWith([], { BRIDGE_HOME: home })).toBe('90.0.0');
  });

  it('makes a change that older code cannot use wait for the running job', async () => {
    const breaking = repacked(v91, newKey, (root) => {
      const files = readdirSync(join(root, 'dist'), { recursive: true }).map((name) => join(root, 'dist', name));
      const chunks = files.filter(
        (file) => file.endsWith('.js') && readFileSync(file, 'utf8').includes('COLUMN priority'),
      );
      for (const chunk of chunks) editFile(chunk, (text) => text.replace(/name:.priority.,/, '$&breaking:true,'));
    });
    expect(await upgradeTo(breaking)).toMatchObject(refused(1, 'cannot use (priority). Let 1 job end'));
    expect(query(home, "SELECT * FROM migrations WHERE name = 'priority'")).toEqual([]);
  });

  it('takes the new key from the installed release, and adds the column while the job runs', async () => {
    const leftovers = ['versions/91.0.0-killed', 'backups/partial-killed'].map((path) => join(home, path));
    for (const folder of leftovers) mkdirSync(folder);
    utimesSync(join(home, 'versions/selected.json'), 0, 0);
    expect((await upgradeTo(v91)).stdout).toContain('Switched from 90.0.0 to 91.0.0.');
    expect(leftovers.filter(existsSync)).toEqual([]);
    const server = await serve(home, { env });
    expect((await server.call('bridge_version')).version).toBe('91.0.0');
    expect((await server.call('codex_task_status', { job_id: held })).status).toBe('running');
    expect(query(home, 'SELECT priority FROM jobs')).toEqual([{ priority: 0 }]);

    model.release('upgrade');
    const result = (client) => () => client.call('codex_task_result', { job_id: held, wait_seconds: 20 });
    await expect.poll(result(server)).toMatchObject({ status: 'completed', answer: 'outlived' });
    await expect.poll(result(firstServer)).toMatchObject({ answer: 'outlived' });
    expect(query(home, 'SELECT supervisions FROM jobs')).toEqual([{ supervisions: 1 }]);
    expect(model.requestsWith('outlived')).toHaveLength(1);
  });

  it("lets the operator write nothing in the first copy, though it is in the operator's folders", async () => {
    const file = join(home, 'bridge-config.json');
    const config = readFileSync(file, 'utf8');
    const operator = { enabled: true, level: 'workspace', apply_mode: 'direct', allowed_paths: [ROOT] };
    writeFileSync(file, JSON.stringify({ ...JSON.parse(config), toolsets: ['operator'], operator }));
    const server = await serve(home, { env });
    // A dry run is checked like a write, and cannot harm this checkout if the check is broken.
    const write = { path: join(ROOT, 'bin/run.js'), content: '', dry_run: true };
    const reply = await server.reply('hermes_workspace_write_file', write);
    writeFileSync(file, config);
    expect(reply.content[0].text).toContain("overlaps the bridge's launcher");
  });

  it('lets no job write to an installed version or to the first copy, which launch lines still name', async () => {
    const server = await serve(home, { env });
    const config = readFileSync(join(home, 'bridge-config.json'), 'utf8');
    for (const path of [join(home, 'versions'), join(ROOT, 'bin')]) {
      writeFileSync(join(home, 'bridge-config.json'), config.replace(workspace, path));
      const refusal = await server.refusal('codex_submit_task', {
        prompt: 'x',
        workspace: path,
        mode: 'workspace-write',
      });
      expect(refusal.message).toContain("overlaps the bridge's");
    }
    writeFileSync(join(home, 'bridge-config.json'), config);
    const printed = await runCli(['connect', 'cursor', '--print', '--home', home]);
    expect(printed.stdout).toContain(join(ROOT, 'bin/run.js'));

    const linked = scratch();
    symlinkSync(workspace, join(linked, 'versions'));
    expect(() => createVersionFolder(locateHome(linked), '1.0.0')).toThrow('leads out of the home');
  });

  it('refuses an older version unless told', async () => {
    expect(await upgradeTo(v90)).toMatchObject(refused(1, 'Version 90.0.0 is older than the running 91.0.0.'));
    expect((await upgradeTo(v90, '--allow-older')).stdout).toContain('Switched from 91.0.0 to 90.0.0.');
    expect((await bridge('upgrade', '--rollback')).stdout).toContain('Switched from 90.0.0 to 91.0.0.');
  });

  it('refuses a rollback to code that cannot use the schema', async () => {
    query(home, "UPDATE migrations SET breaking = 1 WHERE name = 'priority'");
    expect(await bridge('upgrade', '--rollback')).toMatchObject(refused(1, 'this one cannot use (priority)'));
    expect(await running()).toBe('91.0.0');
    query(home, "UPDATE migrations SET breaking = 0 WHERE name = 'priority'");
  });

  it('keeps a job made since through a rollback, and replays it', async () => {
    const task = { prompt: 'SAY:since', workspace, request_id: 'since' };
    const newer = await serve(home, { env });
    const { job_id } = await newer.call('codex_submit_task', task);
    expect((await bridge('upgrade', '--rollback')).stdout).toContain('Switched from 91.0.0 to 90.0.0.');

    const older = await serve(home, { env });
    expect((await older.call('bridge_version')).version).toBe('90.0.0');
    expect(await older.call('codex_submit_task', task)).toMatchObject({ job_id, replayed: true });
    const fresh = await older.call('codex_submit_task', { prompt: 'SAY:after', workspace });
    for (const id of [job_id, fresh.job_id]) {
      await expect
        .poll(() => older.call('codex_task_status', { job_id: id, wait_seconds: 20 }))
        .toMatchObject({ status: 'completed' });
    }
    expect(model.requestsWith('SAY:since')).toHaveLength(1);
  });

  it('runs the first copy once that is replaced by another version', async () => {
    const selection = join(home, 'versions/selected.json');
    const before = readFileSync(selection);
    editFile(selection, (text) => text.replace(`"${FIRST}"`, '"0.0.1"'));
    expect(await running()).toBe(FIRST);
    writeFileSync(selection, before);
  });

  it('rolls back from a version that no longer loads, and no further than the first copy', async () => {
    const [selected] = readJson(home, 'versions/selected.json').history;
    writeFileSync(join(home, 'versions', selected, 'dist/main.js'), 'broken(');
    const result = await bridge('upgrade', '--rollback');
    expect(result).toMatchObject(refused(0, 'cannot be loaded, so the first copy runs'));
    expect(result.stdout).toContain(`Switched from 90.0.0 to ${FIRST}.`);
    expect(await bridge('upgrade', '--rollback')).toMatchObject(refused(1, 'no upgrade to take back'));
  });

  it.each([[[]], [['v1.0.0']], [['v1.0.0', '--rollback']]])('calls %j a usage error', async (args) => {
    expect(await bridge('upgrade', ...args)).toMatchObject(refused(2, 'or --rollback alone'));
  });
});
