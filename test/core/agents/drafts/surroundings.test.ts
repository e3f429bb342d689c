// What a job is given besides its files: packages, hosts and shares.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding } from '../../../support/needs.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { isShutOut, newOwner, pathsOf, USERS } from './support.js';

/** As bubblewrap before 0.11 does. Its options come in an open file. */
const WITHOUT_OVERLAYS = `#!/bin/sh
if grep -qsa -e --overlay /proc/self/fd/4; then echo 'bwrap: Unknown option --overlay-src' >&2; exit 1; fi
PATH=/usr/bin:/bin exec bwrap "$@"
`;

/** An npm registry that has one package. */
async function startRegistry(address, name) {
  const manifest = { name, version: '1.0.0' };
  const files = {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': `console.log('${name} ' + 'ran')`,
  };
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: scratch(files) });
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push(headers);
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${host}/${name}.tgz` } } };
    response.end(url.endsWith('.tgz') ? tarball : JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `${address}:${server.address().port}`;
  return { host, requests };
}

describeNeeding({ ...DRAFT_NEEDS, npm: 'npm' }, "a job's surroundings", () => {
  for (const user of USERS) {
    describe.skipIf(isShutOut(user))(`as ${user.who}`, () => {
      it.for([true, false])(
        'have ready packages, which stay as they are (overlays: %s)',
        async (overlays, { skip }) => {
          const owner = await newOwner({ files: { '.gitignore': 'node_modules\n.env\n', 'a.txt': '' } });
          const modules = Array.from({ length: 1001 }, (_, n) => [`node_modules/p/${n}.js`, `module ${n}\n`]);
          writeFiles(owner.workspace, { ...Object.fromEntries(modules), '.env': 'KEY=hush-hush\n' });
          const tools = join(owner.folder, 'tools');
          writeFiles(tools, { readme: '' });
          if (!overlays) writeFileSync(join(tools, 'bwrap'), WITHOUT_OVERLAYS, { mode: 0o755 });
          const client = await owner.serve({ via: user.via, env: { PATH: `${tools}:${process.env.PATH}` } });
          const first = await client.run(
            'RUN:cat node_modules/p/7.js .env; echo mounts: $(grep -c shop/node_modules /proc/self/mountinfo); echo patched > node_modules/p/7.js; echo x > a.txt',
          );
          if (overlays && !owner.stored(first.job_id).spec.support.overlays) skip();
          expect(owner.heard()).toMatch(new RegExp(`module 7.*mounts: ${Number(overlays)}`, 's'));
          expect(owner.heard()).not.toContain('hush-hush');
          expect(pathsOf(first)).toEqual(['a.txt']);
          expect(first.changes.not_applied).toEqual([expect.stringMatching(/^node_modules/)]);

          const next = await client.run('RUN:cp node_modules/p/7.js a.txt', { follow_up: first.job_id });
          expect(await client.diff(next)).toContain('+patched');
          expect(readFileSync(join(owner.workspace, 'node_modules/p/7.js'), 'utf8')).toBe('module 7\n');
        },
      );

      it('let a dependency install from an allowed host, and from another once that is allowed', async () => {
        const [mine, other] = [await startRegistry('127.0.0.1', 'left'), await startRegistry('127.0.0.2', 'right')];
        const owner = await newOwner({ files: { '.gitignore': 'node_modules\n', 'package.json': '{}\n' } });
        const allow = (...allowed_hosts) => owner.configure({ workspaces: [{ path: owner.workspace, allowed_hosts }] });
        allow(mine.host);
        writeFiles(owner.env.HOME, { '.npmrc': `registry=http://${mine.host}/\n//${mine.host}/:_authToken=hush\n` });
        const client = await owner.serve({ via: user.via });
        const install = (name, more = '') =>
          `RUN:npm install --no-audit --fetch-retries=0 ${name} ${more} && node -r ${name} -e 0`;
        const right = install('right', `--registry=http://${other.host}/`);
        const id = await client.start([install('left'), right, 'HOLD:refused', right, 'SAY:installed'].join('\n'));

        await owner.model.reached('refused');
        expect(owner.heard()).toMatch(/left ran.*403/s);
        expect(other.requests).toEqual([]);
        allow(mine.host, other.host);
        owner.model.release('refused');
        const job = await client.ended(id);
        expect(owner.heard()).toContain('right ran');
        expect(pathsOf(job)).toEqual(['package-lock.json', 'package.json']);
        expect(JSON.stringify(mine.requests)).not.toContain('hush');
        expect(owner.stored(id).report).toMatchObject({
          refusedHosts: [other.host],
          warnings: [{ message: expect.stringContaining(`bridge workspace allow ${owner.workspace} ${other.host}`) }],
        });
      });
    });
  }

  it('ask for no host just because npm runs a script', async () => {
    const { host } = await startRegistry('127.0.0.2', 'npm');
    // npm drops its check if the script ends first.
    const scripts = { test: 'sleep 2; echo tests $((1 + 1))' };
    const owner = await newOwner({ files: { 'package.json': JSON.stringify({ scripts }) } });
    writeFiles(owner.env.HOME, { '.npmrc': `registry=http://${host}/\n` });
    const job = await (await owner.serve()).run('RUN:npm test');
    expect(owner.heard()).toContain('tests 2');
    expect(owner.stored(job.job_id).report.refusedHosts ?? []).toEqual([]);
  });

  it("lose a port of the owner's as soon as it is no longer allowed", async () => {
    const { host, requests } = await startRegistry('127.0.0.1', 'left');
    const owner = await newOwner();
    owner.configure({ workspaces: [{ path: owner.workspace, allowed_hosts: [host] }] });
    const client = await owner.serve();
    const ask = `RUN:node -e "http.get('http://${host}', (r) => console.log('got', r.resume().statusCode)).on('error', () => console.log('got', 'cut'))"`;
    const id = await client.start([ask, 'HOLD:asked', ask, 'SAY:done'].join('\n'));
    await owner.model.reached('asked');
    owner.configure();
    owner.model.release('asked');
    await client.ended(id);
    expect(owner.heard()).toMatch(/got 200.*got cut/s);
    expect(requests).toHaveLength(1);
  });

  it("hold the settings in the workspace's .npmrc, without its token", async () => {
    const settings = '@shop:registry=https://shop.test/\npackage-lock=false\nmin-release-age=7\nallow-git=none\n';
    const owner = await newOwner({
      files: { '.npmrc': `${settings}//shop.test/:_authToken=hush-hush\ncafile=/dev/zero\n` },
    });
    await (await owner.serve()).run('RUN:cat .npmrc ~/.npmrc');
    expect(owner.heard()).toContain(settings);
    expect(owner.heard()).not.toContain('hush-hush');
  });

  it('hold skills and the programs on PATH, without the secrets that lie among them', async () => {
    const owner = await newOwner();
    const { HOME, CODEX_HOME } = owner.env;
    writeFiles(join(CODEX_HOME, 'skills'), {
      'tidy/SKILL.md': 'shared skill\n',
      'tidy/scripts/.env': 'hush-hush\n',
      'tidy/.git/config': 'hush-hush\n',
      'credentials.json': 'hush-hush\n',
    });
    writeFiles(HOME, { '.ssh/work': 'hush-hush\n', 'bin/.env.local': 'hush-hush\n', 'bin/app/key.pem': 'hush-hush\n' });
    symlinkSync(join(HOME, '.ssh/work'), join(CODEX_HOME, 'skills/linked'));
    writeFileSync(join(HOME, 'bin/detect-secrets'), '#!/bin/sh\necho program ran\n', { mode: 0o755 });
    const client = await owner.serve({ env: { PATH: `${HOME}/bin:${process.env.PATH}` } });
    await client.run('RUN:grep -rhE "hush-|shared sk" ~/.codex/skills ~/bin; detect-secrets');
    expect(owner.heard()).toMatch(/shared skill.*program ran/s);
    expect(owner.heard()).not.toContain('hush-hush');
  });

  it('hold what the owner shares, read-only and outside the diff', async () => {
    const owner = await newOwner();
    const data = scratch({ 'table.csv': 'shared table\n' });
    writeFiles(owner.workspace, { '.env': 'shared settings\n', '.env.production': 'hush-hush\n' });
    const shared_paths = [data, join(owner.workspace, '.env'), join(owner.workspace, 'a.txt')];
    owner.configure({
      workspaces: [
        { path: owner.workspace, shared_paths, shared_variables: ['STAGE=a=b', 'PASSED', 'UNSET'] },
        { path: '~', shared_variables: ['STAGE=outer', 'OUTER=yes'] },
        { path: data, shared_variables: ['WITHHELD'] },
      ],
    });
    const client = await owner.serve({ env: { PASSED: 'passed-value', WITHHELD: 'hush-hush' } });
    const job = await client.run(
      `RUN:cat ${data}/table.csv .env*; touch ${data}/new; echo x > .env; echo two > a.txt; echo "$STAGE,$OUTER,$PASSED,$WITHHELD,\${UNSET-unset}"`,
    );
    expect(owner.heard()).toMatch(/shared table.*shared settings.*a=b,yes,passed-value,,unset/s);
    expect(owner.heard()).not.toContain('hush-hush');
    expect([pathsOf(job), job.changes.not_applied]).toEqual([['a.txt'], undefined]);
    expect([readdirSync(data), readFileSync(join(owner.workspace, '.env'), 'utf8')]).toEqual([
      ['table.csv'],
      'shared settings\n',
    ]);
    expect(JSON.stringify(owner.stored(job.job_id))).not.toContain('passed-value');
  });
});
