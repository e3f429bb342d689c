import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { expectBroken, expectVerified, GIT_AND_GPG, Project, sha256, stepOf, TAG } from '../support/release.js';
import { TAR_END, tarEntry } from '../support/release-archives.js';
import { scratch } from '../support/scratch.js';

const tarball = (top: string, files) =>
  gzipSync(Buffer.concat([...Object.entries(files).map(([path, text]) => tarEntry(`${top}/${path}`, text)), TAR_END]));

describeNeeding(GIT_AND_GPG, 'provenance and ties to the signer', () => {
  let gpg: Gpg;
  let key: string;
  beforeAll(() => {
    gpg = new Gpg();
    key = gpg.createKey();
  });

  describe('a release of hermes-mcp-bridge', () => {
    function legacyRelease({ version = '1.0.0', identifier = TAG, input = (project) => project.id('HEAD') } = {}) {
      const project = new Project(gpg, key);
      const constants = {
        BRIDGE_VERSION: version,
        RELEASE_IDENTIFIER: identifier,
        EMBEDDED_SOURCE_REVISION: input(project),
      };
      const lines = Object.entries(constants).map(([name, value]) => `${name} = "${value}"\n`);
      project.commit({ 'version_info.py': lines.join('') });
      return project.tag().publish({ [`hermes-mcp-bridge-${TAG}.zip`]: project.archive('zip') });
    }

    it('verifies with a ZIP and unsigned checksums, even under --strict', async () => {
      const report = await legacyRelease().verify({ strict: true });
      expect(report.steps.map(({ status }) => status)).toEqual(Array(6).fill('pass'));
      expect(report.assets[0].tied_by).toEqual(['signed-tree']);
    });

    it.each([
      [{ version: '0.9.0' }, /names version 0.9.0, but the tag's is 1.0.0/],
      [{ identifier: `${TAG}-candidate` }, /names release v1.0.0-candidate/],
      [
        { input: (project) => project.git(['commit-tree', '-m', 'Aside', 'HEAD^{tree}']).toString().trim() },
        /not an ancestor/,
      ],
    ])('fails on a stamp that disagrees with the tag: %j', async (stamp, words) => {
      expectBroken(await legacyRelease(stamp).verify(), 'provenance', words);
    });

    it('warns when a shallow clone lacks the build input', async () => {
      const project = legacyRelease();
      const repo = scratch();
      project.git(['clone', '--depth=1', `--branch=${TAG}`, `file://${project.repo}`, repo]);
      expectVerified(await project.verify({ repo }), /too shallow/);
    });
  });

  describe("this project's package", () => {
    const tracked = {
      'package.json': '{"name":"hermes-bridge","version":"1.0.0"}',
      'manifests/tools-27.json': '[]',
      'manifests/release-signers.json': '{"signers":[]}',
    };
    let project: Project;
    beforeAll(() => {
      project = new Project(gpg, key, tracked).tag();
    });

    function publish(lies = {}, files = {}) {
      const stamp = {
        version: '1.0.0',
        release: TAG,
        revision: project.id('HEAD'),
        tool_contract_digest: sha256('[]'),
      };
      const content = { ...tracked, 'dist/build.json': JSON.stringify({ ...stamp, ...lies }), ...files };
      return project.publish({ 'hermes-bridge-1.0.0.tgz': tarball('package', content) });
    }

    it('is tied by signed checksums, and by nothing without them', async () => {
      expectBroken(await publish().verify(), 'binding', /Nothing ties hermes-bridge-1.0.0.tgz to the signer/);
      const report = await publish().signSums().verify();
      expectVerified(report);
      expect(report.assets).toMatchObject([{ kind: 'package', tied_by: ['signed-sums'] }]);
    });

    it.each([
      [/names version 0.9.0/, { version: '0.9.0' }, {}],
      [/names release none/, { release: null }, {}],
      [/names commit 0000/, { revision: '0'.repeat(40) }, {}],
      [/names tool contract abc/, { tool_contract_digest: 'abc' }, {}],
      [/names version 0.9.0/, {}, { 'package.json': '{"name":"hermes-bridge","version":"0.9.0"}' }],
      [/names package other/, {}, { 'package.json': '{"name":"other","version":"1.0.0"}' }],
      [/does not hold the tag's manifests\/release-signers.json/, {}, { 'manifests/release-signers.json': '{}' }],
    ])('fails although signed if it %s', async (words, lies, files) => {
      expectBroken(await publish(lies, files).signSums().verify(), 'provenance', words);
    });

    it('is held to what the tag builds, file by file', async () => {
      const built = join(scratch(), 'built.tgz');
      const script = `require('node:fs').copyFileSync(${JSON.stringify(built)}, process.argv[4]);`;
      const build = { 'package-lock.json': '{"lockfileVersion":3,"packages":{}}', 'scripts/package.js': script };
      const buildable = new Project(gpg, key, { ...tracked, ...build }).tag();
      const assetsWith = (main) => publish({ revision: buildable.id('HEAD') }, { 'dist/main.js': main }).assets;
      copyFileSync(join(assetsWith('good'), 'hermes-bridge-1.0.0.tgz'), built);
      const swapped = await buildable.verify({ assets: assetsWith('bad'), rebuild: true });
      expectBroken(swapped, 'binding', 'builds to: changed package/dist/main.js.');

      const unpacked = scratch();
      execFileSync('tar', ['-xzf', built], { cwd: unpacked });
      buildable.publish({ 'hermes-bridge-1.0.0.tgz': execFileSync('tar', ['-cz', 'package'], { cwd: unpacked }) });
      expectVerified(await buildable.verify({ rebuild: true }), /packed differently/);
    });

    it('is not rebuilt after a failed step, or after a warning under --strict', async () => {
      const failed = await publish({ version: '0.9.0' }).verify({ rebuild: true });
      expect(stepOf(failed, 'binding').status).toBe('skipped');

      const expired = new Project(gpg, gpg.createKey({ expires: '2021-01-01' }), tracked).tag({ on: '2020-06-01' });
      const warned = await expired.verify({ assets: publish().assets, rebuild: true, strict: true });
      expect(warned.steps.map(({ status }) => status).join()).toBe('pass,fail,skipped,skipped,skipped,skipped');
    });
  });

  describe("another project's built files", () => {
    const identity = (version) => ({ 'package.json': JSON.stringify({ name: 'tool', version }) });
    const binary = tarball('tool', { 'README.md': 'Hello\n', 'bin/tool': 'ELF' });
    let project: Project;
    beforeAll(() => {
      project = new Project(gpg, key, { ...identity('1.0.0'), 'README.md': 'Hello\n', a: '', b: '' }).tag();
    });

    it('need signed checksums', async () => {
      project.publish({ 'tool-1.0.0.exe': 'MZ' });
      expectBroken(await project.verify(), 'binding', /Nothing ties tool-1.0.0.exe/);
      expectVerified(await project.publish({ 'tool-1.0.0-linux.tar.gz': binary }).signSums().verify());
    });

    it('are held to the tree when named like source, unless declared built', async () => {
      project.publish({ 'tool-1.0.0.tar.gz': binary });
      expectBroken(await project.verify({ built: ['tool-1.0.0.tar.gz'] }), 'binding', /Nothing ties/);
      expectBroken(await project.signSums().verify(), 'source', /extra bin\/tool/);
      expectVerified(await project.verify({ built: ['tool-1.0.0.tar.gz'] }));
    });

    it('get a warning when they may be of another release', async () => {
      for (const name of ['tool-11.0.0.exe', 'tool-1.0.0-rc1.exe']) {
        expectVerified(
          await project
            .publish({ [name]: 'MZ' })
            .signSums()
            .verify(),
          /belong to v1.0.0/,
        );
      }
      expectVerified(await project.publish({ 'tool-1.0.0-prebuilt.exe': 'MZ' }).signSums().verify());
    });

    it("must name the tag's version, and are never rebuilt", async () => {
      const publish = (version) =>
        project.publish({ 'tool-1.0.0.tgz': tarball('package', identity(version)) }).signSums();
      expectBroken(await publish('0.9.0').verify(), 'provenance', /names version 0.9.0/);
      expectVerified(await publish('1.0.0').verify());
      const { error } = await project.verify({ rebuild: true });
      expect(error).toMatchObject({ code: 'usage', message: expect.stringContaining("no other project's code") });
    });
  });
});
