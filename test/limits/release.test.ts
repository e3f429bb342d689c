import { expect, it } from 'vitest';
import { ArchiveContents } from '../../src/release/archive/listing.js';
import { listAssetFiles } from '../../src/release/verify/assets.js';
import { reportMismatch } from '../../src/release/verify/mismatch.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import { expectBroken, GIT_AND_GPG, Project, sha256 } from '../support/release.js';
import { scratch, writeFiles } from '../support/scratch.js';

it('takes 32 MiB of names from an archive', () => {
  const contents = new ArchiveContents('sha1', []);
  for (let n = 0; n < 1024; n++) contents.add(`${n}`.padEnd(32 * 1024, 'x'), 'file', 0);
  expect(() => contents.add('x', 'file', 0)).toThrow('its names pass the limit of 32 MiB');
});

it('takes 1,000 entries in the assets folder', () => {
  const folder = scratch(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [n, ''])));
  expect(listAssetFiles(folder)).toHaveLength(1000);
  writeFiles(folder, { more: '' });
  expect(() => listAssetFiles(folder)).toThrow('more than 1000 entries');
});

it('names 500 paths of each kind in which an archive differs, and counts the rest', () => {
  const extras = Array.from({ length: 501 }, (_, n) => ({ path: `${1000 + n}`, change: 'extra' }));
  const faults = [...extras, { path: 'main.c', change: 'changed' }];
  const source = { repository: { folder: '.' }, tag: { name: 'v1', commit: 'abc' } };
  const mismatch = { asset: { name: 'a.zip', tied_by: [] }, folder: '.', wrapper: '', faults };
  const notes = [];
  reportMismatch(source, mismatch, { note: (text) => notes.push(text) });
  expect(notes).toEqual(['1 changed: main.c.', expect.stringMatching(/^501 extra: 1000, .*, 1499 and 1 more\.$/)]);
});

describeNeeding(GIT_AND_GPG, 'the checksums', () => {
  it('are refused with more than 100 signatures', async () => {
    const gpg = new Gpg();
    const project = new Project(gpg, gpg.createKey()).tag();
    const zip = project.archive('zip');
    project.publish({ 'a.zip': zip });
    const signature = gpg.sign([project.key], `${sha256(zip)}  a.zip\n`);
    writeFiles(project.assets, { 'SHA256SUMS.asc': String(signature).repeat(101) });
    expectBroken(await project.verify(), 'checksums', /more than 100 signatures/);
  });
});
