import { createHash } from 'node:crypto';
import { deflateRawSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { readArchive } from '../../src/release/archive/read.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { expectBroken, expectVerified, GIT_AND_GPG, Project } from '../support/release.js';
import { TAR_END, tarEntry, zipOf } from '../support/release-archives.js';
import { scratch } from '../support/scratch.js';

describeNeeding(GIT_AND_GPG, 'a malformed archive', () => {
  let project: Project;
  beforeAll(() => {
    const gpg = new Gpg();
    project = new Project(gpg, gpg.createKey(), { a: 'one', b: 'two' }).tag();
  });

  describe('tar', () => {
    const [a, b, extra] = [tarEntry('r/a', 'one'), tarEntry('r/b', 'two'), tarEntry('r/c', 'extra')];
    const verifyTar = (...parts: Buffer[]) => project.publish({ 'a.tar.gz': gzipSync(Buffer.concat(parts)) }).verify();

    it('passes when nothing is wrong', async () => {
      expectVerified(await verifyTar(a, b, TAR_END));
    });

    it.each([
      ['a bad header checksum', [a, b.with(2, 0x63), TAR_END], /checksum failure/],
      ['a cut within a file', [a, b.subarray(0, 513)], /cut short/],
      ['a cut between files', [a, b], /cut short/],
      [
        'an entry of unknown type',
        [a, b, tarEntry('r/c', 'x', { type: 'SolarisACL' }), TAR_END],
        /r\/c is of an unknown type/,
      ],
      ['a repeated name', [tarEntry('./r/a', 'other'), a, b, TAR_END], /holds r\/a twice/],
      ['a name with ../', [a, b, tarEntry('r/../c'), TAR_END], /r\/\.\.\/c is not a plain path/],
      ['an absolute name', [a, b, tarEntry('/c'), TAR_END], /\/c is not a plain path/],
      ['a second archive appended', [a, b, TAR_END, extra, TAR_END], /data after its end marker/],
      ['files after a lone zero block', [a, Buffer.alloc(512), b, TAR_END], /data after its end marker/],
      ['a hard link', [a, tarEntry('r/b', '', { type: 'Link', linkpath: 'r/a' }), TAR_END], /changed b \(special/],
      [
        'a global name',
        [tarEntry('g', '12 path=r/c\n', { type: 'GlobalExtendedHeader' }), a, b, TAR_END],
        /global header/,
      ],
      [
        'a sparse name',
        [tarEntry('x', '23 GNU.sparse.name=r/c\n', { type: 'ExtendedHeader' }), a, b, TAR_END],
        /sparse/,
      ],
      ['a second layer of gzip', [gzipSync(Buffer.concat([a, b, TAR_END]))], /compressed more than/],
    ])('fails on %s', async (_, parts, words) => {
      expectBroken(await verifyTar(...parts), 'source', words);
    });
  });

  describe('ZIP', () => {
    const a = { name: 'r/a', content: 'one' };
    const b = { name: 'r/b', content: 'two' };
    const unicodePath = Buffer.from('\x75\x70\x08\x00\x01\0\0\0\0r/c', 'latin1');
    const verifyZip = (bytes: Buffer) => project.publish({ 'a.zip': bytes }).verify();
    const understated = (zip: Buffer) => zip.with(-12, 2).with(-14, 2);

    it('passes when nothing is wrong', async () => {
      expectVerified(await verifyZip(zipOf([a, b])));
    });

    it.each([
      ['a repeated name', zipOf([{ ...a, content: 'other' }, a, b]), /holds r\/a twice/],
      ['a name with ../', zipOf([a, b, { name: '../c' }]), /not a plain path/],
      ['a backslash', zipOf([a, b, { name: 'r\\c' }]), /backslash/],
      ['content that is not what its CRC says', zipOf([a, { ...b, crc: 1, content: 'owt' }]), /changed b/],
      ['another name in the local header', zipOf([a, { ...b, localName: 'r/c' }]), /r\/b is also named r\/c/],
      ['another name in a Unicode field', zipOf([a, { ...b, extra: unicodePath }]), /r\/b is also named r\/c/],
      ['an understated size', zipOf([a, { ...b, content: 'two more', size: 3 }]), /size that it declares/],
      ['appended bytes', Buffer.concat([zipOf([a, b]), Buffer.from('more')]), /extra bytes at the end/],
      ['an unlisted entry', zipOf([a, b, { name: 'r/c', listed: false }]), /directory does not list/],
      ['an understated entry count', understated(zipOf([a, b, { name: 'r/c' }])), /more than it declares/],
      ['overlapping entries', zipOf([a, { ...b, at: 0 }]), /overlap/],
    ])('fails on %s', async (_, bytes, words) => {
      expectBroken(await verifyZip(bytes), 'source', words);
    });
  });

  describe('the files of a ZIP', () => {
    const read = (entries) => readArchive(`${scratch({ 'a.zip': zipOf(entries) })}/a.zip`, 'sha1');
    const blobId = (content) => createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
    const followed = (content) => ({ content, packed: Buffer.concat([deflateRawSync(content), Buffer.alloc(40)]) });
    const LARGE = 'x'.repeat(2_000_000);

    it('each get their own hash, whatever their sizes', async () => {
      const contents = Array.from({ length: 2500 }, (_, n) => Buffer.from(`${n} `.repeat(n % 700)));
      contents.splice(1200, 0, Buffer.from(LARGE));
      const entries = contents.map((content, n) => ({
        name: `${n}`,
        content,
        packed: deflateRawSync(content, { level: n % 2 }),
      }));
      const { listing } = await read(entries);
      expect([...listing.values()].map(({ id }) => id)).toEqual(contents.map(blobId));
    });

    it.each([
      ['data after a small one', followed('one')],
      ['data after an empty one', followed('')],
      ['data after a large one', followed(LARGE)],
      ['a large one that is larger than it says', { content: LARGE, size: 1_500_000 }],
      ['a large one that is smaller than it says', { content: LARGE, size: 2_500_000 }],
      ['a small one that is larger than it says', { content: 'one', size: 2 }],
      ['a small one that is smaller than it says', { content: 'one', size: 4 }],
    ])('are refused for %s', async (_, entry) => {
      await expect(read([{ name: 'a', ...entry }])).rejects.toThrow('a does not have the size that it declares');
    });
  });

  it.each(['zip', 'tar.gz'])('is refused wherever a %s is cut, and never crashes the reader', async (format) => {
    const whole = project.archive(format);
    const read = (bytes) => readArchive(`${scratch({ [`a.${format}`]: bytes })}/a.${format}`, 'sha1');
    const position = fc.nat(whole.length - 1);
    const property = fc.asyncProperty(position, fc.nat(255), async (at, byte) => {
      await expect(read(whole.subarray(0, at))).rejects.toMatchObject({ code: 'evidence_broken' });
      await read(whole.with(at, byte)).catch((error) => expect(error.code).toBe('evidence_broken'));
    });
    await fc.assert(property, { seed: 4 });
  });
});
