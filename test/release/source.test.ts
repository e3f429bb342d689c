import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { expectBroken, expectVerified, GIT_AND_GPG, Project, saved, stepOf, TAG } from '../support/release.js';
import { TAR_END, tarEntry } from '../support/release-archives.js';
import { scratch, writeFiles } from '../support/scratch.js';

const ROOT = `tool-${TAG}`;

describeNeeding({ ...GIT_AND_GPG, zip: 'zip' }, 'a source archive against the tagged tree', () => {
  let gpg: Gpg;
  let key: string;
  let project: Project;
  beforeAll(() => {
    gpg = new Gpg();
    key = gpg.createKey();
    project = new Project(gpg, key, {
      'README.md': 'Hello\n',
      'run.sh': 'true\n',
      empty: '',
      'docs/คู่มือ.md': 'Thai\n',
      [`${'deep/'.repeat(30)}${'n'.repeat(120)}`]: 'Long\n',
      large: Buffer.alloc(3_000_000, 'large'),
    });
    chmodSync(join(project.repo, 'run.sh'), 0o755);
    symlinkSync('README.md', join(project.repo, 'link'));
    project.commit();
    project.tag();
  });

  describe.each(['zip', 'tar.gz'])('as %s', (format) => {
    const verifyArchive = (subject: Project, bytes = subject.archive(format)) =>
      subject.publish({ [`${ROOT}.${format}`]: bytes }).verify();

    /** Unpacks the tag, lets `edit` at it, and packs it again with Info-ZIP or GNU tar. */
    function repack(edit: (root: string) => void, from = '.') {
      const folder = scratch();
      execFileSync('tar', ['-x'], { cwd: folder, input: project.archive('tar') });
      edit(join(folder, ROOT));
      const out = join(scratch(), `out.${format}`);
      const [program, options] = format === 'zip' ? ['zip', '-qry'] : ['tar', '-czf'];
      execFileSync(program, [options, out, '.'], { cwd: join(folder, from) });
      return readFileSync(out);
    }

    it("accepts git's archive, with its modes and symlinks, from any time zone", async () => {
      for (const TZ of ['UTC', 'Asia/Bangkok']) {
        const report = await verifyArchive(project, project.archive(format, { TZ }));
        expectVerified(report);
        expect(stepOf(report, 'source').evidence).toEqual([`${ROOT}.${format} equals the signed tree (7 files).`]);
      }
    });

    it('accepts the same files from another packer, with or without a top folder', async () => {
      const tighten = (root) => chmodSync(join(root, 'README.md'), 0o600);
      expectVerified(await verifyArchive(project, repack(tighten)));
      expectVerified(await verifyArchive(project, repack(tighten, ROOT)));
    });

    const relink = (name, target) => (root) => {
      rmSync(join(root, name));
      symlinkSync(target, join(root, name));
    };
    it.each([
      ['extra docs/build-to-host.m4', (root) => writeFiles(root, { 'docs/build-to-host.m4': 'x' })],
      ['extra state', (root) => mkdirSync(join(root, 'state'))],
      ['extra ../beside', (root) => writeFiles(root, { '../beside': 'x' })],
      ['missing empty', (root) => rmSync(join(root, 'empty'))],
      ['changed README.md', (root) => writeFiles(root, { 'README.md': 'Hellp\n' })],
      ['changed large', (root) => writeFiles(root, { large: Buffer.alloc(3_000_000, 'larga') })],
      ['changed run.sh (file in place of executable)', (root) => chmodSync(join(root, 'run.sh'), 0o644)],
      ['changed run.sh (special in place of executable)', (root) => chmodSync(join(root, 'run.sh'), 0o4755)],
      ['changed link', relink('link', 'run.sh')],
      ['changed README.md (symlink in place of file)', relink('README.md', 'Hello\n')],
    ])('names %s, even under signed checksums', async (named, edit) => {
      const report = await project
        .publish({ [`download.${format}`]: repack(edit) })
        .signSums()
        .verify();
      expectBroken(report, 'source', `download.${format} differs from the tree of ${TAG}: ${named}.`);
    });

    it('allows and lists what the signed attributes leave out or rewrite', async () => {
      const attributed = new Project(gpg, key, {
        '.gitattributes': 'tests/ export-ignore\nv export-subst\ni ident\n*.bat eol=crlf\n',
        'tests/a': 'x',
        v: '$Format:%H$\n',
        i: '$Id$\n',
        'a.bat': 'one\n',
      }).tag();
      const report = await verifyArchive(attributed);
      expectVerified(report);
      expect(stepOf(report, 'source').evidence[1]).toContain('changed a.bat, changed i, changed v, missing tests/a');

      writeFiles(attributed.repo, { '.git/info/attributes': 'i export-ignore\nv eol=crlf\n' });
      expectBroken(await verifyArchive(attributed), 'source', ': changed v; missing i.');
    });

    it("accepts any abbreviation of the signed commit's id, and no other", async () => {
      const template = '$Format:%h %H %t %p$ \xe9\n';
      const attributed = new Project(gpg, key, { '.gitattributes': 'v export-subst\n', v: template });
      attributed.commit();
      attributed.tag();
      for (const digits of [10, 39, 40]) {
        attributed.git(['config', 'core.abbrev', `${digits}`]);
        expectVerified(await verifyArchive(attributed));
      }
      const [commit, tree, parent] = ['HEAD', 'HEAD^{tree}', 'HEAD^'].map((name) => attributed.id(name));
      const holding = (ids: string[], digits = 10, full = commit) => {
        const [first, ...rest] = ids.map((id) => id.slice(0, digits));
        const v = `${first} ${full} ${rest.join(' ')} \xe9\n`;
        const tar = [tarEntry('.gitattributes', 'v export-subst\n'), tarEntry('v', v), TAR_END];
        return attributed.publish({ 'a.tar': Buffer.concat(tar) }).verify();
      };
      expectVerified(await holding([commit, tree, parent], 4));
      expectVerified(await holding([commit.slice(0, 7), tree.slice(0, 8), parent.slice(0, 7)]));
      expectBroken(await holding([parent, tree, parent]), 'source', ': changed v.');
      expectBroken(await holding([commit, tree, parent], 3), 'source', ': changed v.');
      expectBroken(await holding([commit, tree, parent], 10, commit.slice(0, 10)), 'source', ': changed v.');
      expectBroken(await holding([commit, tree, parent, 'more']), 'source', ': changed v.');
    });

    it('names a substitution that depends on the branches of a clone', async () => {
      const attributed = new Project(gpg, key, { '.gitattributes': 'v export-subst\n', v: '$Format:%D$\n' }).tag();
      expectBroken(await verifyArchive(attributed), 'source', ': changed v.');
    });

    it.each([
      ['core.autocrlf', (local) => local.git(['config', 'core.autocrlf', 'true'])],
      ['info/attributes', (local) => writeFiles(local.repo, { '.git/info/attributes': 'a export-ignore\n' })],
      ['core.attributesFile', (local) => local.git(['config', 'core.attributesFile', saved('a export-ignore\n')])],
    ])('is not swayed by %s', async (_, configure) => {
      const local = new Project(gpg, key, { '.gitattributes': 'b export-ignore\n', a: 'one\n', b: '' }).tag();
      const honest = local.archive(format);
      configure(local);
      expectVerified(await verifyArchive(local, honest));
      expectBroken(await verifyArchive(local), 'source', /(changed .gitattributes,|missing) a\./);
    });

    it('says that submodules are not covered', async () => {
      const parent = new Project(gpg, key);
      parent.git(['update-index', '--add', '--cacheinfo', `160000,${parent.id('HEAD')},vendor/lib`]);
      parent.git(['commit', '--message=Submodule']);
      expectVerified(await verifyArchive(parent.tag()), /Submodules are not covered: vendor\/lib/);
    });

    it('takes the commit id in the archive as a hint only', async () => {
      const moved = new Project(gpg, key).tag();
      const earlier = moved.archive(format);
      moved.commit();
      expectVerified(await verifyArchive(moved.tag(), earlier), /made from another commit/);
    });
  });
});
