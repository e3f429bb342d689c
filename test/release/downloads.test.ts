// The ways in which projects publish their downloads, each with a tampered twin.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import which from 'which';
import { readAgain } from '../../src/release/verify/hashes.js';
import { runCli } from '../support/cli.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import {
  expectBroken,
  expectUntrusted,
  expectVerified,
  GIT_AND_GPG,
  Project,
  saved,
  sha256,
  stepOf,
} from '../support/release.js';
import { TAR_END, tarEntry } from '../support/release-archives.js';
import { scratch } from '../support/scratch.js';

const sha512 = (bytes) => createHash('sha512').update(bytes).digest('hex');
const tarOf = (files: Record<string, string>, ...more: Buffer[]) =>
  Buffer.concat([...Object.entries(files).map(([path, text]) => tarEntry(`tool/${path}`, text)), ...more, TAR_END]);
const pack = (program: string, input: Buffer, ...args: string[]) => execFileSync(program, ['-c', ...args], { input });

describeNeeding({ ...GIT_AND_GPG, xz: 'xz-utils', bzip2: 'bzip2', zstd: 'zstd' }, "a project's downloads", () => {
  const TREE = { '.gitignore': 'configure\n', 'README.md': 'Hello\n', 'src/main.c': 'int main;\n' };
  const [SOURCE, BINARY] = ['tool-1.0.0.tar', 'tool-1.0.0.exe'];
  const [honest, tampered] = [tarOf(TREE), tarOf({ ...TREE, 'src/main.c': 'int evil;\n' })];
  const STRAY = /nothing that is signed shows that they belong to v1.0.0: .*tool-1.0.0.exe\./;
  let gpg: Gpg;
  let project: Project;
  let second: string;
  let keyFiles: string[];
  beforeAll(() => {
    gpg = new Gpg();
    project = new Project(gpg, gpg.createKey(), TREE).tag();
    second = gpg.createKey();
    keyFiles = [saved(gpg.export(project.key, second))];
  });

  const sign = (data, mode = undefined, keys = [project.key]) => gpg.sign(keys, data, mode);
  const verify = (files, options = {}) => project.verify({ assets: scratch(files), keyFiles, ...options });
  const verifySigned = (name, bytes, options = {}) => verify({ [name]: bytes, [`${name}.asc`]: sign(bytes) }, options);

  describe('with no checksums', () => {
    it('pass if they equal the signed tree', async () => {
      const report = await verify({ [SOURCE]: honest }, { strict: true });
      expectVerified(report);
      expect(report.assets).toEqual([
        { name: SOURCE, sha256: sha256(honest), kind: 'source', tied_by: ['signed-tree'] },
      ]);
      expectBroken(await verify({ [SOURCE]: tampered }), 'source', ': changed src/main.c.');
      expectUntrusted(await verify({ [SOURCE]: honest }, { threshold: 1 }), 'checksums', /0 trusted keys/);
    });

    it.each([BINARY, 'absent.asc'])('do not vouch for %s beside them', async (name) => {
      expectBroken(await verify({ [SOURCE]: honest, [name]: 'MZ' }), 'binding', `Nothing ties ${name}`);
    });
  });

  describe('with a signature beside each', () => {
    it.each([
      ['asc', ['--armor', '--detach-sign']],
      ['sig', ['--detach-sign']],
    ])('are bound by a .%s', async (suffix, mode) => {
      const large = Buffer.alloc(5_000_000, 'MZ');
      const signatures = { [`${SOURCE}.${suffix}`]: sign(honest, mode), [`${BINARY}.${suffix}`]: sign(large, mode) };
      const files = { [SOURCE]: honest, [BINARY]: large, ...signatures };
      const report = await verify(files, { threshold: 1 });
      // The signature would fit an older release's file under this name, too.
      expectVerified(report, STRAY);
      expect(report.assets.map(({ tied_by }) => tied_by)).toEqual([['signature'], ['signature', 'signed-tree']]);
      expectBroken(await verify({ ...files, [BINARY]: large.with(-1, 0) }), 'checksums', /does not match/);
    });

    it('fail with the signature of a stranger, or one that leaves line ends open', async () => {
      const foreign = sign(honest, undefined, [second]);
      expectUntrusted(await verify({ [SOURCE]: honest, [`${SOURCE}.asc`]: foreign }), 'checksums', /0 trusted keys/);
      const text = sign('a\n', ['--textmode', '--detach-sign']);
      expectBroken(await verify({ [BINARY]: 'a\r\n', [`${BINARY}.sig`]: text }), 'checksums', /text mode/);
    });

    it('must each reach the threshold', async () => {
      const fingerprints = [project.key, second];
      const files = { [SOURCE]: honest, [`${SOURCE}.asc`]: sign(honest, undefined, fingerprints) };
      expectVerified(await verify(files, { fingerprints, threshold: 2 }));
      const more = { ...files, [BINARY]: 'MZ', [`${BINARY}.asc`]: sign('MZ') };
      expectUntrusted(await verify(more, { fingerprints, threshold: 2 }), 'checksums', /exe is signed by 1 trusted/);
      expect((await verify(more, { fingerprints })).checksum_signers).toMatchObject([{ fingerprint: project.key }]);
    });

    it('must not change between the hash and the signature', async () => {
      const reading = async () => {
        for await (const _ of readAgain(scratch({ a: 'new' }), { name: 'a', sha256: sha256('old') }));
      };
      await expect(reading()).rejects.toThrow('a changed while it was checked');
    });
  });

  describe('with hashes', () => {
    it.each([
      ['SHA512SUMS', `${sha512('MZ')}  ${BINARY}\n`, []],
      ['SHASUMS512.txt', `SHA512 (${BINARY}) = ${sha512('MZ')}\n`, []],
      ['checksums.txt', `\uFEFF${sha256('MZ')}  ${BINARY}\r\n`, []],
      ['tool_1.0.0_checksums.txt', `${sha512('MZ')}  ${BINARY}\n`, []],
      ['tool.sha256sum', `${sha256('MZ')}  ${BINARY}\n`, []],
      [`${BINARY}.SHA256SUM`, `${sha256('MZ')}  /build/${BINARY}\n`, []],
      [`${BINARY}.sha512`, `${sha512('MZ')} *${BINARY}\n`, []],
      [`${BINARY}.sha256`, `${sha256('MZ').toUpperCase()}\r\n`, [STRAY]],
      [`${BINARY}.sha256.txt`, `${sha256('MZ')}  -\n`, [STRAY]],
    ])('in %s are bound once it is signed', async (name, text, warnings) => {
      const files = { [BINARY]: 'MZ', [name]: text };
      expectBroken(await verify(files), 'binding', `Nothing ties ${BINARY} `);
      const signed = { ...files, [`${name}.asc`]: sign(text) };
      expectVerified(await verify(signed), ...warnings);
      expectBroken(await verify({ ...signed, [BINARY]: 'ZM' }), 'checksums', `but ${name} lists`);
      expectBroken(await verify({ ...signed, [name]: `${text}\n` }), 'checksums', /does not match/);
    });

    const signedList = (files) => {
      const text = Object.entries(files)
        .map(([name, bytes]) => `${sha256(bytes)}  ${name}\n`)
        .join('');
      return { ...files, SHA256SUMS: sign(text, ['--clearsign']) };
    };

    it('must match every list, and the size of hash that its name states', async () => {
      const files = signedList({ [SOURCE]: honest });
      expectVerified(await verify({ ...files, SHA512SUMS: `${sha512(honest)}  ${SOURCE}\n` }));
      expectBroken(await verify({ ...files, SHA512SUMS: `${sha512('')}  ${SOURCE}\n` }), 'checksums', /has SHA-512/);
      expectBroken(
        await verify({ ...files, SHA512SUMS: `${sha256(honest)}  ${SOURCE}\n` }),
        'checksums',
        /not a SHA-512/,
      );
    });

    it('do not let an unsigned hash add a file to a signed list', async () => {
      const files = { ...signedList({ [SOURCE]: honest }), [BINARY]: 'MZ' };
      expectBroken(await verify({ ...files, [`${BINARY}.sha256`]: sha256('MZ') }), 'checksums', /does not list/);
      expectBroken(
        await verify({ ...files, 'checksums.txt': `${sha256('MZ')}  ${BINARY}` }),
        'binding',
        /Nothing ties/,
      );
    });

    it("warn of an older release's signed list beside this one's source, or in a folder of this one's name", async () => {
      const old = signedList({ 'tool-0.9.exe': 'MZ' });
      const beside = { [SOURCE]: honest, [`${SOURCE}.asc`]: sign(honest) };
      expectVerified(await verify({ ...old, ...beside }), /belong to v1.0.0: tool-0.9.exe\./);
      const moved = { '1.0.0/tool-0.9.exe': 'MZ', '1.0.0/tool-0.9.exe.sha256': old.SHA256SUMS };
      expectVerified(await verify(moved), /belong to v1.0.0/);
    });

    it('treat what a signed list names as a download, whatever its name', async () => {
      const others = { [`${SOURCE}.sig`]: 'cosign', [`${SOURCE}.sha256`]: 'prose', 'checksums.txt': 'prose' };
      const report = await verify(signedList({ [SOURCE]: honest, ...others }));
      expectVerified(report);
      expect(report.assets).toHaveLength(4);
    });
  });

  describe.each([
    ['xz', 'xz'],
    ['bz2', 'bzip2'],
    ['zst', 'zstd'],
  ])('as tar.%s', (suffix, program) => {
    const name = `${SOURCE}.${suffix}`;

    it('are compared with the tree', async () => {
      expectVerified(await verify({ [name]: pack(program, honest) }));
      expectBroken(await verifySigned(name, pack(program, tampered)), 'source', ': changed src/main.c.');
    });

    it.each([
      ['a cut', (whole) => whole.subarray(0, -4), /not a sound archive/],
      ['no compression', () => honest, /not a sound archive/],
      ['bytes appended', (whole) => Buffer.concat([whole, Buffer.from('hidden away here')]), /not a sound archive/],
      ['a second stream', (whole) => Buffer.concat([whole, pack(program, tampered)]), /data after its end marker/],
      ['3 GiB declared', () => pack(program, tarEntry('z', '', { size: 3 * 2 ** 30 })), /more than 2 GiB/],
    ])('fail with %s', async (_, damage, words) => {
      expectBroken(await verify({ [name]: damage(pack(program, honest)) }), 'source', words);
    });
  });

  it('may not ask for more than 256 MiB to be decompressed', async () => {
    const xz = pack('xz', honest, '--lzma2=dict=384MiB,mf=hc3');
    expectBroken(await verify({ 'a.tar.xz': xz }), 'source', /Memory usage limit/);
    expectBroken(await verify({ 'a.tar.zst': pack('zstd', honest, '--long=29') }), 'source', /too much memory/);
    const disguised = Buffer.concat([pack('zstd', Buffer.alloc(0)), xz]);
    expectBroken(await verify({ 'a.tar.zst': disguised }), 'source', /not made of whole zstd frames/);
  });

  it('name a decompressor that is missing, without blaming the release', async () => {
    const PATH = scratch();
    symlinkSync(which.sync('git'), join(PATH, 'git'));
    const args = [...project.verifyArgs(), '--assets', scratch({ 'a.tar.xz': pack('xz', honest) })];
    const { exitCode, stderr } = await runCli(args, { env: { PATH } });
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringContaining('a.tar.xz cannot be read: xz could not be started'),
    ]);
  });

  it('name a format that cannot be read, and fail if it looks like source', async () => {
    const name = `${SOURCE}.lz`;
    expectBroken(await verifySigned(name, 'LZIP'), 'source', /\.tar\.lz cannot be read/);
    expectVerified(await verifySigned(name, 'LZIP', { built: [name] }), /belong to/);
    const report = await verifySigned('tool-windows.7z', '7z');
    expectVerified(report, /\.7z cannot be read/, /belong to/);
    expect(stepOf(report, 'source').evidence).toEqual([
      'Taken as built, and not compared with the tree: tool-windows.7z.',
    ]);
  });

  it('do not escape the comparison by holding the file that marks an npm package', async () => {
    const bytes = pack('gzip', tarOf({ ...TREE, 'src/main.c': 'int evil;\n' }, tarEntry('package/package.json', '{}')));
    expectBroken(await verifySigned('tool-1.0.0.tgz', bytes), 'source', 'changed src/main.c');
  });

  describe('with generated files', () => {
    const generated = { ...TREE, configure: 'sh\n', 'm4/build-to-host.m4': 'backdoor\n' };
    const { '.gitignore': _, ...shipped } = generated;
    const anything = { allowExtra: ['**', '../*'], allowMissing: ['**'] };

    it('fail with each kind of difference apart, and a command that prints it', async () => {
      const bytes = pack('xz', tarOf({ ...shipped, 'README.md': 'Bye\n' }));
      const name = "it's $(here).tar.xz";
      const report = await verifySigned(name, bytes);
      expectBroken(report, 'source', 'changed README.md; missing .gitignore; extra configure, m4/build-to-host.m4.');
      expect(stepOf(report, 'source').evidence).toEqual([
        '1 changed: README.md.',
        '1 missing: .gitignore.',
        '2 extra: configure, m4/build-to-host.m4.',
      ]);
      const env = { PATH: process.env.PATH, TMPDIR: scratch() };
      const { stdout } = spawnSync('sh', ['-c', report.error.action.split('run: ')[1]], { env, encoding: 'utf8' });
      expect(stdout.match(/^[-+]\w+$/gm)).toEqual(['-configure', '-Hello', '+Bye', '+sh', '+backdoor']);
    });

    it('pass once every one is named, with a warning that lists them', async () => {
      const bytes = tarOf(shipped, tarEntry('tool/m4/', '', { type: 'Directory' }));
      const args = [...project.verifyArgs(), '--assets', scratch({ [SOURCE]: bytes, [`${SOURCE}.asc`]: sign(bytes) })];
      const flags = ['--allow-extra', 'configure', '--allow-extra', 'm4/*.m4', '--allow-missing', '.git*', '--json'];
      const report = (await runCli([...args, ...flags])).json();
      expectVerified(report, /1 missing .*: \.gitignore\.$/, /3 extra .*: configure, m4, m4\/build-to-host.m4\.$/);
      expect(report.assets[0].tied_by).toEqual(['signature']);

      const some = { allowExtra: ['*', '!x', ''] };
      expectBroken(
        await verifySigned(SOURCE, bytes, some),
        'source',
        ': missing .gitignore; extra m4/build-to-host.m4.',
      );
      expectBroken(await verifySigned(SOURCE, bytes, { ...anything, strict: true }), 'source', /--strict/);
    });

    it('never pass in an archive that nobody signed', async () => {
      const report = await verify({ [SOURCE]: tarOf(generated) }, anything);
      expectBroken(report, 'source', /extra configure/);
      expect(report.error.action).toContain('Nothing signs this archive');
    });

    it("never pass in the signer's archive of another project", async () => {
      const report = await verifySigned(SOURCE, tarOf({ 'other.c': '' }), anything);
      expectBroken(report, 'source', /extra tool\/other.c/);
      expect(report.error.action).toContain("under half of the tree's files");
    });

    const link = tarEntry('tool/lib', '', { type: 'SymbolicLink', linkpath: 'src' });
    it.each([
      ['changed src/main.c', tampered],
      ['extra lib, lib/main.c', tarOf(TREE, link, tarEntry('tool/lib/main.c', 'evil'))],
      ['extra SRC/main.c', tarOf({ ...TREE, 'SRC/main.c': 'evil' })],
      ['extra root', tarOf(TREE, tarEntry('tool/root', '', { mode: 0o4755 }))],
      ['extra ../beside', tarOf(TREE, tarEntry('beside'))],
    ])('never pass with %s', async (words, bytes) => {
      expectBroken(await verifySigned(SOURCE, bytes, anything), 'source', `: ${words}.`);
    });
  });
});
