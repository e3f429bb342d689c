import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { expectBroken, expectVerified, GIT_AND_GPG, Project, stepOf, TAG } from '../support/release.js';

describeNeeding(GIT_AND_GPG, 'a tag and its repository', () => {
  let gpg: Gpg;
  let key: string;
  beforeAll(() => {
    gpg = new Gpg();
    key = gpg.createKey();
  });

  /** Makes the file of one loose object hold another. */
  function swapObject(project: Project, victim: string, other: string) {
    const fileOf = (id: string) => join(project.repo, '.git/objects', id.slice(0, 2), id.slice(2));
    rmSync(fileOf(victim));
    writeFileSync(fileOf(victim), readFileSync(fileOf(other)));
  }

  it('checks the tag alone without assets', async () => {
    const project = new Project(gpg, key).tag();
    const report = await project.verifyTag();
    expect(report).toMatchObject({
      ok: true,
      version: '1.0.0',
      tag_object: project.id(TAG),
      commit: project.id('HEAD'),
    });
    expect(report.steps.map(({ status }) => status).join()).toBe('pass,pass,skipped,skipped,skipped,skipped');
  });

  it('rejects a tag signed under another name', async () => {
    const project = new Project(gpg, key).tag({ name: 'v0.9.0' });
    project.git(['update-ref', `refs/tags/${TAG}`, project.id('v0.9.0')]);
    expectBroken(await project.verifyTag(), 'tag', 'Tag v1.0.0 was signed as v0.9.0.');
  });

  it('rejects a lightweight tag on a signed commit', async () => {
    const project = new Project(gpg, key);
    project.git(['commit', '--amend', '--no-edit', `--gpg-sign=${key}`]);
    project.git(['tag', TAG]);
    expectBroken(await project.verifyTag(), 'tag', /lightweight/);
  });

  it.each([
    ['tag', 'inner'],
    ['blob', 'HEAD:README.md'],
  ])('rejects a signed tag of a %s', async (type, target) => {
    const project = new Project(gpg, key).tag({ name: 'inner' }).tag({ target });
    expectBroken(await project.verifyTag(), 'tag', `points at a ${type}, not at a commit`);
  });

  it.each([
    ['a Latin-1 message', { message: Buffer.from('Caf\xe9\n', 'latin1') }],
    ['a CRLF message', { message: 'One\r\nTwo\r\n' }],
    ['a text-mode signature', { message: 'One\r\nTwo\n', conf: ['textmode'] }],
    ['a comment in the armor', { conf: ['comment Made on a laptop'] }],
  ])('accepts %s', async (_, options) => {
    expectVerified(await new Project(gpg, key).tag(options).verifyTag());
  });

  it('accepts a signature block quoted in the message', async () => {
    expectVerified(await new Project(gpg, key).tag({ message: `See\n${gpg.sign([key], 'x')}above\n` }).verifyTag());
  });

  it('rejects text after the signature block', async () => {
    const project = new Project(gpg, key).tag().editTag((text) => `${text}Install from elsewhere.\n`);
    expectBroken(await project.verifyTag(), 'tag', /unsigned text outside the signature block/);
  });

  describe('with an OpenTimestamps block', () => {
    const STAMP = `-----BEGIN OPENTIMESTAMPS GIT TIMESTAMP-----\n\n${'AQHw'.repeat(16)}\nAQ==\n-----END OPENTIMESTAMPS GIT TIMESTAMP-----\n`;
    const edited = (edit) => new Project(gpg, key).tag().editTag(edit).verifyTag({ strict: true });

    it('passes, and says that the timestamp was not checked', async () => {
      const report = await edited((text) => text + STAMP);
      expectVerified(report);
      expect(stepOf(report, 'tag').evidence[1]).toMatch(/OpenTimestamps .* not checked/);
      expectBroken(await edited((text) => text.replace('Release', 'Relaxed') + STAMP), 'signer', /does not match/);
    });

    it.each([
      ['text before it', `Install from elsewhere.\n${STAMP}`],
      ['text after it', `${STAMP}Install from elsewhere.\n`],
      ['text inside it', STAMP.replace('\n\n', '\nInstall from elsewhere.\n')],
      ['words on lines of their own', STAMP.replace('AQ==', 'Install\nfrom\nelsewhere')],
      ['no end', STAMP.replace(/-----END.*/, '')],
      ['a second block', STAMP + STAMP],
    ])('fails with %s', async (_, trailer) => {
      expectBroken(await edited((text) => text + trailer), 'tag', /unsigned text outside the signature block/);
    });
  });

  it('calls an X.509 signature unsupported, rather than missing', async () => {
    const project = await new Project(gpg, key).craftTag(() => '-----BEGIN SIGNED MESSAGE-----\n');
    expectBroken(await project.verifyTag(), 'tag', /X.509 signature, which is unsupported/);
  });

  it('accepts a SHA-256 repository, archives included', async () => {
    const files = { '.gitattributes': 'hidden export-ignore\n', hidden: 'x', 'a/b': 'y' };
    const project = new Project(gpg, key, files, ['--object-format=sha256']).tag();
    const report = await project
      .publish({ 'a.zip': project.archive('zip'), 'a.tar.gz': project.archive('tar.gz') })
      .verify();
    expectVerified(report);
    expect(report.commit).toHaveLength(64);
  });

  it('ignores a replacement for the commit', async () => {
    const project = new Project(gpg, key).tag();
    const honest = project.archive('zip');
    project.git(['replace', project.id('HEAD'), project.commit({ 'README.md': 'Other\n' })]);
    expectVerified(await project.publish({ 'a.zip': honest }).verify());
    const replaced = project.archive('zip');
    expect(replaced.toString('latin1').endsWith(project.id(`${TAG}^{commit}`))).toBe(true);
    expectBroken(await project.publish({ 'a.zip': replaced }).verify(), 'source', /changed README.md/);
  });

  it('rejects an unsigned tag that is replaced by a signed one', async () => {
    const project = new Project(gpg, key).tag();
    const signed = project.id(TAG);
    project.git(['tag', '--force', '--annotate', '--message=Unsigned', TAG]);
    project.git(['replace', project.id(TAG), signed]);
    expectBroken(await project.verifyTag(), 'tag', 'Tag v1.0.0 is not signed.');
  });

  it('uses the tag, not another ref of the same short name', async () => {
    const project = new Project(gpg, key).tag();
    const tagged = project.id('HEAD');
    project.git(['update-ref', `refs/${TAG}`, project.commit({ other: 'x' })]);
    expect(await project.verifyTag()).toMatchObject({ ok: true, commit: tagged });
    await expect(project.verifyTag({ tag: `${TAG}^{}` })).rejects.toThrow(/There is no tag/);
  });

  it.each([
    ['', /changed README.md/],
    ['README.md text\n', /does not hold what its id says/],
  ])('trusts the id of a blob whose file holds other content, with attributes %j', async (attributes, words) => {
    const project = new Project(gpg, key, {
      'README.md': 'Hello\n',
      ...(attributes && { '.gitattributes': attributes }),
    });
    const honest = project.tag().archive('zip');
    project.commit({ 'README.md': 'Other\n' });
    swapObject(project, project.id(`${TAG}:README.md`), project.id('HEAD:README.md'));
    expectVerified(await project.publish({ 'a.zip': honest }).verify());
    expectBroken(await project.publish({ 'a.zip': project.archive('zip') }).verify(), 'source', words);
  });

  it('rejects a clone in which a folder holds other content than its id says', async () => {
    const project = new Project(gpg, key).tag();
    project.commit({ 'src/main.c': 'other\n' });
    swapObject(project, project.id(`${TAG}:src`), project.id('HEAD:src'));
    const report = await project.publish({ 'a.zip': project.archive('zip') }).verify();
    expectBroken(report, 'source', /does not hold what its id says/);
  });
});
