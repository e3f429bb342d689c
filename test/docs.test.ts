// The pages refer to each other, and messages refer to them, by name. A page or heading that moves must take those along.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from './support/cli.js';

const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const prose = (page) => read(page).replace(/^ *```[\s\S]*?^ *```/gm, '');

const PAGES = ['README.md', 'SECURITY.md', ...filesIn('docs', '.md')];

/** As GitHub makes them: lower case, without punctuation, and with a hyphen for each space. */
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const links = (page) =>
  [...prose(page).matchAll(/\]\(([^):#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

it('links only to files and headings that exist', () => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
  expect(PAGES.flatMap(links).filter(isBroken)).toEqual([]);
});

it('links to every page from the README', () => {
  const linked = links('README.md').map(({ target }) => target);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

it('names only pages that exist in the source', () => {
  const named = filesIn('src', '.ts').flatMap((file) => read(file).match(/\bdocs\/[\w-]+\.md/g) ?? []);
  expect(named).toContain('docs/config.md');
  expect(named.filter((page) => !PAGES.includes(page))).toEqual([]);
});
