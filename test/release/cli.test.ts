import { randomBytes } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import which from 'which';
import { runCli } from '../support/cli.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { megabytesIn, REPORT_PEAK } from '../support/peak-memory.js';
import { GIT_AND_GPG, Project, saved, sha256, TAG } from '../support/release.js';
import { TAR_END, tarEntry, zipOf } from '../support/release-archives.js';
import { scratch } from '../support/scratch.js';

describeNeeding(GIT_AND_GPG, 'bridge release verify', () => {
  let gpg: Gpg;
  let project: Project;
  let zip: Buffer;
  beforeAll(() => {
    gpg = new Gpg();
    project = new Project(gpg, gpg.createKey()).tag();
    zip = project.archive('zip');
  });

  const verify = (more: string[] = [], options = {}) =>
    runCli([...project.verifyArgs(), '--assets', project.assets, ...more], options);

  it('prints a record with no local path, and needs no program but git', async () => {
    const PATH = scratch();
    symlinkSync(which.sync('git'), join(PATH, 'git'));
    project.publish({ 'a.zip': zip }).signSums();
    const { exitCode, stdout, stderr } = await verify([], { env: { PATH } });
    expect([exitCode, stderr]).toEqual([0, '']);
    const signed = `Signed on DAY by Test key 0 <release@example.org>: key ${project.key} (ed25519).`;
    expect(stdout.replace(/\d{4}-\d\d-\d\d( at \d\d:\d\d)?/g, 'DAY').split('\n')).toEqual([
      `Release v1.0.0, tag object ${project.id(TAG)}`,
      '',
      `PASS     tag         Annotated, signed under its own name, and points at commit ${project.id('HEAD')}.`,
      `PASS     signer      ${signed}`,
      `PASS     checksums   SHA256SUMS.asc: ${signed}`,
      '                     SHA256SUMS matches 1 asset.',
      'PASS     source      a.zip equals the signed tree (2 files).',
      'SKIPPED  provenance  The release embeds no provenance.',
      'PASS     binding     a.zip: the signed checksums and the signed tree.',
      '',
      `${sha256(zip)}  a.zip`,
      '',
      'VERIFIED: v1.0.0 and 1 asset. Checked on DAY UTC.',
    ]);
  });

  it("exits with 3 on broken evidence, and keeps a release's text on one line", async () => {
    project.publish({ 'a.tar': Buffer.concat([tarEntry('x\nVERIFIED\x1b[2J'), TAR_END]) });
    const { exitCode, stdout, stderr } = await verify();
    expect(exitCode).toBe(3);
    expect(stdout).toMatch(/^FAIL {5}source .*\n +1 extra: x\\nVERIFIED\\u001b\[2J\.$/m);
    expect(stdout).not.toMatch(/^VERIFIED/m);
    expect(stdout).toMatch(/^NOT VERIFIED: v1.0.0/m);
    expect(stderr).toMatch(/^Bridge error: a.tar differs .*Do not use this release[^\n]*$/);
  });

  it('exits with 4 on an untrusted signer, with the whole report in --json', async () => {
    const result = await runCli(['release', 'verify', TAG, '--json'], { cwd: project.repo });
    expect(result.exitCode).toBe(4);
    expect(result.json()).toMatchObject({ ok: false, signer: null, error: { code: 'signer_untrusted' } });
    expect(result.json().steps[1].problem).toBe(`Tag v1.0.0 names ${project.key} as its signer, and no key is pinned.`);
  });

  it('passes a key that has expired since, except under --strict', async () => {
    const old = new Project(gpg, gpg.createKey({ expires: '2021-01-01' })).tag({ on: '2020-06-01' });
    const lenient = await runCli(old.verifyArgs());
    expect(lenient).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('v1.0.0 alone, with 1 warning') });
    expect((await runCli([...old.verifyArgs(), '--strict'])).exitCode).toBe(4);
  });

  it.each([
    [/no tag v9/, () => project.verifyArgs('v9')],
    [/not a git repository/, () => ['release', 'verify', TAG, '--repo', scratch()]],
    [/A key needs a fingerprint/, () => project.verifyArgs().slice(0, -2)],
    [/cannot be listed \(ENOENT\)/, () => [...project.verifyArgs(), '--assets', join(scratch(), 'absent')]],
    [/--assets/, () => [...project.verifyArgs(), '--threshold', '1']],
  ])('exits with 2 on a usage error: %s', async (words, args) => {
    expect(await runCli(args())).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(words) });
  });

  describe('in bounded memory', () => {
    const MAX_PEAK_MB = 250;
    const gzippedZeros = (mebibytes: number) => Array(mebibytes / 16).fill(gzipSync(Buffer.alloc(16 * 2 ** 20)));
    const tarOfZeros = (mebibytes: number) => [
      gzipSync(tarEntry('z', '', { size: mebibytes * 2 ** 20 })),
      ...gzippedZeros(mebibytes),
    ];
    const zeros = Buffer.alloc(16 * 2 ** 20);

    async function expectRefusal(more: string[], exitCode: number, words: RegExp) {
      const result = await verify(more, { env: { NODE_OPTIONS: REPORT_PEAK } });
      const [message] = result.stderr.split('\n');
      expect([result.exitCode, message]).toEqual([exitCode, expect.stringMatching(words)]);
      expect(megabytesIn(result.stderr)).toBeLessThan(MAX_PEAK_MB);
    }

    it.each([
      ['a truncated ZIP', 'a.zip', () => zip.subarray(0, -100), /not a sound archive: .*truncated/],
      ['a truncated tar.gz', 'a.tar.gz', () => project.archive('tar.gz').subarray(0, -40), /unexpected end of file/],
      ['a tar.gz of 3 GiB', 'a.tar.gz', () => Buffer.concat(tarOfZeros(3072)), /more than 2 GiB/],
      [
        'a tar.gz of 400 MiB, within the limit',
        'a.tar.gz',
        () => Buffer.concat([...tarOfZeros(400), gzipSync(TAR_END)]),
        /extra z/,
      ],
      ['a ZIP that declares 3 GiB', 'a.zip', () => zipOf([{ name: 'a', size: 3 * 2 ** 30 }]), /more than 2 GiB/],
      [
        'a ZIP that hides its size',
        'a.zip',
        () => zipOf([{ name: 'a', content: zeros, size: 10 }]),
        /size that it declares/,
      ],
      [
        'a ZIP that hides a large size',
        'a.zip',
        () => zipOf([{ name: 'a', content: zeros, size: 2 ** 21 }]),
        /size that it declares/,
      ],
      [
        'a tar.gz of 200,001 entries',
        'a.tar.gz',
        () => gzipSync(Buffer.concat(Array.from({ length: 200_001 }, (_, n) => tarEntry(`${n}`))), { level: 1 }),
        /more than 200000 entries/,
      ],
    ])('refuses %s', async (_, name, make, words) => {
      project.publish({ [name]: make() });
      await expectRefusal([], 3, words);
    });

    it.each([
      ['noise', () => randomBytes(2 ** 20).with(0, 0), /is not an OpenPGP key file/],
      ['nothing', () => '', /is not an OpenPGP key file/],
      ['half a key', () => gpg.export(project.key).slice(0, 200), /is not an OpenPGP key file/],
      [
        'a signature',
        () => readFileSync(join(project.signSums().assets, 'SHA256SUMS.asc')),
        /is not an OpenPGP key file/,
      ],
      ['16 MiB', () => zeros, /at most 4 MiB/],
    ])('refuses a key file of %s', async (_, make, words) => {
      project.publish({ 'a.zip': zip });
      await expectRefusal(['--key', saved(make())], 2, words);
    });
  });
});
