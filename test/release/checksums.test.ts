import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { parseSums } from '../../src/release/verify/sums-format.js';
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
} from '../support/release.js';
import { scratch, writeFiles } from '../support/scratch.js';

describeNeeding(GIT_AND_GPG, 'SHA256SUMS', () => {
  let project: Project;
  let zip: Buffer;
  let hash: string;
  const WRONG = '0'.repeat(64);
  beforeAll(() => {
    const gpg = new Gpg();
    project = new Project(gpg, gpg.createKey()).tag();
    zip = project.archive('zip');
    hash = sha256(zip);
  });
  beforeEach(() => {
    project.publish({ 'a.zip': zip });
  });

  function verifyWith(files, options = {}) {
    writeFiles(project.assets, files);
    return project.verify(options);
  }

  it.each([
    ['two spaces', (hex) => `${hex}  a.zip\n`],
    ['the binary marker', (hex) => `${hex} *a.zip\n`],
    ['one space', (hex) => `${hex} a.zip\n`],
    ['a tab', (hex) => `${hex}\ta.zip\n`],
    ['BSD style', (hex) => `SHA256 (a.zip) = ${hex}\n`],
    ['OpenSSL style', (hex) => `SHA2-256(a.zip)= ${hex}\n`],
    ['upper case', (hex) => `${hex.toUpperCase()}  a.zip\n`],
    ['./', (hex) => `${hex}  ./a.zip\n`],
    ['CRLF', (hex) => `${hex}  a.zip\r\n`],
    ['no last newline', (hex) => `${hex}  a.zip`],
    ['comments and blank lines', (hex) => `# Release\n\n${hex}  a.zip\n  \n`],
    ['a BOM', (hex) => `\uFEFF${hex}  a.zip\n`],
    ['a repeated line', (hex) => `${hex}  a.zip\n${hex}  a.zip\n`],
  ])('reads %s', async (_, spell) => {
    expectVerified(await verifyWith({ SHA256SUMS: spell(hash) }));
    expectBroken(await verifyWith({ SHA256SUMS: spell(WRONG) }), 'checksums', `a.zip has SHA-256 ${hash}`);
  });

  it('reads names with spaces, escapes and other scripts, as sha256sum writes them', async () => {
    const names = ['my release.zip', 'back\\slash.zip', 'new\nline.zip', 'รุ่น.zip', 'sub/a.zip'];
    project.assets = scratch(Object.fromEntries(names.map((name) => [name, zip])));
    for (const style of [[], ['--tag']]) {
      const report = await verifyWith({
        SHA256SUMS: execFileSync('sha256sum', [...style, ...names], { cwd: project.assets }),
      });
      expectVerified(report);
      expect(report.assets.map(({ name }) => name)).toEqual(names.toSorted());
    }
  });

  it.each([
    ['UTF-16', (line) => Buffer.from(`\uFEFF${line}`, 'utf16le'), /UTF-16/],
    ['an empty file', () => '', /is empty/],
    ['one name with two hashes', (line) => `${line}${WRONG}  ./a.zip\n`, /Line 2 .* second, different hash/],
    ['a malformed line beside a good one', (line) => `${line}\nabc  b.zip\n`, /Line 3 of SHA256SUMS is not/],
    ['an archive that is not listed', () => `${WRONG}  b.zip\n`, /does not list a.zip/],
    ['a name that leaves the folder', (line) => `${line}${WRONG}  x/../../b\n`, /Line 2 .* outside the folder/],
    ['an absolute name', (line) => `${line}${WRONG}  /b\n`, /outside the folder/],
  ])('rejects %s', async (_, write, words) => {
    expectBroken(await verifyWith({ SHA256SUMS: write(`${hash}  a.zip\n`) }), 'checksums', words);
  });

  it('warns of a listed file that was not downloaded, and fails if none was', async () => {
    expectVerified(await verifyWith({ SHA256SUMS: `${hash}  a.zip\n${WRONG}  b.zip\n` }), /not checked: b.zip/);
    expectBroken(await project.verify({ strict: true }), 'checksums', /--strict/);
    rmSync(join(project.assets, 'a.zip'));
    expectBroken(await project.verify(), 'checksums', /None of the files/);
  });

  it('needs a download, and follows no link', async () => {
    rmSync(join(project.assets, 'SHA256SUMS'));
    rmSync(join(project.assets, 'a.zip'));
    expectBroken(await project.verify(), 'checksums', /holds no download/);
    symlinkSync(saved(zip), join(project.assets, 'b.zip'));
    expectBroken(await project.verify(), 'checksums', /b.zip is a link/);
  });

  it('lets the key file lie among the downloads', async () => {
    const keyFiles = [join(project.assets, 'key.asc')];
    expectVerified(await verifyWith({ 'key.asc': project.gpg.export(project.key) }, { keyFiles }));
  });

  describe('signatures', () => {
    const pinning = (...keys: string[]) => ({ keyFiles: [saved(project.gpg.export(...keys))], fingerprints: keys });

    it.each([
      ['armored', 'SHA256SUMS.asc', ['--armor', '--detach-sign']],
      ['binary', 'SHA256SUMS.sig', ['--detach-sign']],
      ['clearsigned in place', 'SHA256SUMS', ['--clearsign']],
      ['clearsigned beside the list', 'SHA256SUMS.asc', ['--clearsign']],
    ])('accepts one that is %s', async (_, name, mode) => {
      const report = await project.signSums([project.key], name, mode).verify({ threshold: 1 });
      expectVerified(report);
      expect(report.assets).toEqual([
        { name: 'a.zip', sha256: hash, kind: 'source', tied_by: ['signed-sums', 'signed-tree'] },
      ]);
    });

    it('accepts a clearsigned SHA256SUMS.asc alone, saved with CRLF', async () => {
      project.signSums([project.key], 'SHA256SUMS', ['--clearsign']);
      renameSync(join(project.assets, 'SHA256SUMS'), join(project.assets, 'SHA256SUMS.asc'));
      const text = readFileSync(join(project.assets, 'SHA256SUMS.asc'), 'utf8');
      expectVerified(await verifyWith({ 'SHA256SUMS.asc': text.replaceAll('\n', '\r\n') }, { threshold: 1 }));
    });

    it.each([
      ['before', (text, line) => line + text, /unsigned text/],
      ['after', (text, line) => text + line, /unsigned text/],
      ['inside', (text, line) => text.replace('\n\n', `\n\n${line}`), /does not match/],
    ])('rejects a line added %s the clearsigned block', async (_, add, words) => {
      const text = project.gpg.sign([project.key], `${hash}  a.zip\n`, ['--clearsign']).toString();
      expectBroken(await verifyWith({ SHA256SUMS: add(text, `${WRONG}  b.zip\n`) }), 'checksums', words);
    });

    it('rejects a plain list that differs from the clearsigned one', async () => {
      const signed = project.gpg.sign([project.key], `${WRONG}  a.zip\n`, ['--clearsign']);
      expectBroken(await verifyWith({ 'SHA256SUMS.asc': signed }), 'checksums', /list different checksums/);
    });

    it('rejects a signature with any one byte flipped', async () => {
      const signature = readFileSync(join(project.signSums().assets, 'SHA256SUMS.asc'));
      const pins = pinning(project.key);
      for (let at = 0; at < signature.length; at += 3) {
        const report = await verifyWith({ 'SHA256SUMS.asc': signature.with(at, signature[at] ^ 1) }, pins);
        expect(report.steps[2].status, `byte ${at}`).toBe('fail');
      }
    });

    it('rejects a list that only a stranger signed', async () => {
      expectUntrusted(await project.signSums([project.gpg.createKey()]).verify(), 'checksums', /0 trusted keys/);
    });

    it('counts each pinned signer once, and no stranger or revoked key', async () => {
      const { gpg, key } = project;
      const [second, revoked, stranger] = [gpg.createKey(), gpg.createKey(), gpg.createKey()];
      const subkey = gpg.addSubkey(second);
      expectUntrusted(await project.verify({ threshold: 1 }), 'checksums', /0 trusted keys, and needs 1/);

      project.signSums([key, stranger, revoked]).signSums([`${second}!`, `${subkey}!`], 'SHA256SUMS.second.asc');
      gpg.revoke(revoked, 'compromised', '2021-01-01');
      const pins = pinning(key, second, revoked);
      const report = await project.verify({ ...pins, threshold: 2 });
      expectVerified(report, /does not count.*was revoked/);
      expect(report.checksum_signers.map(({ fingerprint }) => fingerprint)).toEqual([key, second]);
      expectUntrusted(await project.verify({ ...pins, threshold: 3 }), 'checksums', /2 trusted keys, and needs 3/);
    });

    it('reads signature blocks that were joined with cat', async () => {
      const keys = [project.key, project.gpg.createKey()];
      const joined = keys.map((key) => project.gpg.sign([key], `${hash}  a.zip\n`)).join('');
      expectVerified(await verifyWith({ 'SHA256SUMS.asc': joined }, { ...pinning(...keys), threshold: 2 }));
    });
  });
});

it('reads back any list of names in any spelling', () => {
  const name = fc.string({ unit: 'binary', minLength: 1 }).filter((text) => !/[\0/]|^\.\.?$/.test(text));
  const hash = fc.string().map(sha256);
  const escaped = (text) => text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
  const spellings = [(n, h) => `\\${h}  ${n}`, (n, h) => `\\${h} *${n}`, (n, h) => `\\SHA256 (${n}) = ${h}`];
  const lists = fc.uniqueArray(fc.tuple(name, hash), { minLength: 1, selector: ([text]) => text });
  const property = fc.property(
    lists,
    fc.constantFrom(...spellings),
    fc.constantFrom('\n', '\r\n'),
    (list, spell, eol) => {
      const text = list.map(([file, hex]) => spell(escaped(file), hex)).join(eol);
      expect(parseSums(Buffer.from(text), 'SHA256SUMS')).toEqual(new Map(list));
    },
  );
  fc.assert(property, { seed: 4 });
});
