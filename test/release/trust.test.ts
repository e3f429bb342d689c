import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { runCli } from '../support/cli.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { expectUntrusted, expectVerified, GIT_AND_GPG, Project, saved } from '../support/release.js';
import { scratch, writeFiles } from '../support/scratch.js';

describeNeeding(GIT_AND_GPG, 'bridge release trust', () => {
  let gpg: Gpg;
  beforeAll(() => {
    gpg = new Gpg();
  });

  function setUp() {
    const home = scratch();
    const project = new Project(gpg, gpg.createKey()).tag({ on: '2020-06-01' });
    const trust = (...args: string[]) => runCli(['release', 'trust', ...args, '--home', home], { cwd: project.repo });
    return {
      ...{ home, project, trust },
      add: (file = saved(gpg.export(project.key)), ...more) =>
        trust('add', file, '--fingerprint', project.key, ...more),
      verify: (fingerprints = []) => project.verifyTag({ home: locateHome(home), keyFiles: [], fingerprints }),
    };
  }

  it('follows a key from added through retired to removed', async () => {
    const { home, project, trust, add, verify } = setUp();
    expect((await add()).stdout).toMatch(new RegExp(`^${project.key} +active +never +home +Test key`, 'm'));
    expect(statSync(join(home, 'release-signers.json')).mode & 0o777).toBe(0o600);
    expectVerified(await verify());
    expectVerified(await verify([project.key]));
    await expect(verify([gpg.createKey()])).rejects.toThrow(/not among the trusted keys/);

    await trust('retire', project.key);
    expect((await add()).stdout).toContain('retired');
    const earlier = await verify();
    expectVerified(earlier, /was retired on/);
    expect(earlier.signer.retired).toBe(true);
    project.tag({ on: new Date(Math.ceil(Date.now() / 1000 + 60) * 1000).toISOString() });
    expectUntrusted(await verify(), 'signer', /was retired .* and signed after that/);

    await trust('remove', project.key);
    expect((await trust('list')).stdout).not.toContain(project.key);
    expectUntrusted(await verify(), 'signer', project.key);
  });

  it('keeps every key of several that are added at once', async () => {
    const home = scratch();
    const keys = [1, 2, 3, 4].map(() => gpg.createKey());
    const added = keys.map((key) => [saved(gpg.export(key)), '--fingerprint', key]);
    await Promise.all(added.map((args) => runCli(['release', 'trust', 'add', ...args, '--home', home])));
    const { signers } = JSON.parse(readFileSync(join(home, 'release-signers.json'), 'utf8'));
    expect(signers.map(({ fingerprint }) => fingerprint).sort()).toEqual(keys.sort());
  });

  it('learns of a revocation, and does not forget it for an older copy of the key', async () => {
    const { project, add, verify } = setUp();
    const older = saved(gpg.export(project.key));
    await add(older);
    gpg.revoke(project.key, 'compromised', '2021-01-01');
    await add();
    expect((await add(older, '--json')).json().keys[0]).toMatchObject({ status: 'revoked' });
    expectUntrusted(await verify(), 'signer', /was revoked as compromised/);
  });

  it('stores no secret part, no unconfirmed key and no weak one', async () => {
    const { home, project, trust, add } = setUp();
    const weak = gpg.createKey({ algorithm: 'rsa1024' });
    const file = saved(gpg.run(['--armor', '--export-secret-keys', project.key, weak]));
    expect(await trust('add', file)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(project.key) });
    expect(await trust('add', file, '--fingerprint', weak)).toMatchObject({ exitCode: 4 });
    await add(file);
    const { signers } = JSON.parse(readFileSync(join(home, 'release-signers.json'), 'utf8'));
    expect(signers).toMatchObject([
      { fingerprint: project.key, key: expect.stringMatching(/^-+BEGIN PGP PUBLIC KEY/) },
    ]);
  });

  it("edits a checkout's list, which never vouches for that checkout's own release", async () => {
    const { project, trust, add, verify } = setUp();
    expect((await trust('--manifest')).exitCode).toBe(2);
    writeFiles(project.repo, { 'manifests/release-signers.json': '{"signers":[]}' });
    expect((await add(undefined, '--manifest', '--json')).json().keys).toMatchObject([{ source: 'manifest' }]);
    project.commit();
    project.tag();
    expectUntrusted(await verify(), 'signer', project.key);
  });

  it('refuses a list whose key is not the one that its fingerprint shows', async () => {
    const { home, project, verify } = setUp();
    const signers = [{ fingerprint: gpg.createKey(), key: gpg.export(project.key) }];
    writeFiles(home, { 'release-signers.json': JSON.stringify({ signers }) });
    await expect(verify()).rejects.toThrow(/no key in signers\[0\] that matches its fingerprint/);
  });
});
