import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { carryPackages } from '../../../../src/core/os/sandbox/packages.js';
import { scratch } from '../../../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

const GO = 'go/pkg/mod/cache/download';
const CARGO = '.cargo/registry';
const crate = (name, source = 'registry+https://crates.example') =>
  `[[package]]\r\nname = "${name}"\r\nversion = "1.0.0"\r\nsource = "${source}"\r\n\r\n`;
const holding = (paths) => Object.fromEntries(paths.map((path) => [path, 'four']));

/** The files that a job's home gets. A `~` in a variable stands for the owner's home. */
async function carried(home, locks, { env = {}, ...request } = {}) {
  const unset = { GOPATH: '', GOMODCACHE: '', GOENV: '', CARGO_HOME: '', XDG_CONFIG_HOME: '' };
  for (const [name, value] of Object.entries({ ...unset, HOME: '~', ...env }))
    vi.stubEnv(name, value.replace('~', home));
  const folder = scratch();
  const inside = join(folder, 'home');
  mkdirSync(inside);
  await carryPackages({ folder }, { workspace: scratch(locks), hidden: [], ...request });
  const paths = readdirSync(inside, { recursive: true });
  return paths.filter((path) => statSync(join(inside, path)).isFile()).sort();
}

it('copies what the lock files name, and nothing of other projects', async () => {
  const wanted = [
    ...['cache/main-1/Serde-1.0.0.crate', 'index/main-1/config.json'],
    ...['1/a', '2/cc', '3/r/ryu', 'se/rd/serde'].map((path) => `index/main-1/.cache/${path}`),
  ].map((path) => `${CARGO}/${path}`);
  wanted.push(...['mod', 'zip', 'ziphash'].map((kind) => `${GO}/a.example/!big/@v/v1.0.0.${kind}`));
  wanted.push(`${GO}/a.example/listed/@v/v2.0.0.mod`);
  const others = [
    ...['cache/main-1/Serde-2.0.0.crate', 'cache/main-1/mine-1.0.0.crate', 'index/firm-2/config.json'].map(
      (path) => `${CARGO}/${path}`,
    ),
    ...['listed/@v/v2.0.0.zip', 'private/@v/v1.0.0.zip'].map((path) => `${GO}/a.example/${path}`),
    '.cargo/credentials.toml',
  ];
  const unread = 'a.example/private v1.0.0 h1:x\n';
  const locks = {
    'services/api/go.sum': 'a.example/Big v1.0.0 h1:x\r\na.example/listed v2.0.0/go.mod h1:x\r\n',
    'Cargo.lock': ['a', 'cc', 'ryu', 'Serde'].map((name) => crate(name)).join('') + crate('mine', 'git+https://x'),
    ...{ 'one/too/deep/go.sum': unread, 'node_modules/go.sum': unread },
  };
  expect(await carried(scratch(holding([...wanted, ...others])), locks)).toEqual(wanted.sort());
});

it.each([
  ['first/pkg/mod', { GOPATH: '~/first:/nowhere' }],
  ['modules', { GOPATH: '/nowhere', GOMODCACHE: '~/modules' }],
])("finds Go's cache in %s", async (cache, env) => {
  const home = scratch(holding([`${cache}/cache/download/a/@v/v1.zip`]));
  expect(await carried(home, { 'go.sum': 'a v1 h1:x' }, { env })).toEqual([`${GO}/a/@v/v1.zip`]);
});

it('finds the caches by `go env -w` and CARGO_HOME', async () => {
  const go = scratch(holding(['cache/download/a/@v/v1.zip']));
  const home = scratch({ '.config/go/env': `GOMODCACHE=${go}\n`, 'rust/registry/index/r/.cache/1/a': '' });
  const locks = { 'go.sum': 'a v1 h1:x', 'Cargo.lock': crate('a') };
  expect(await carried(home, locks, { env: { CARGO_HOME: '~/rust' } })).toEqual([
    `${CARGO}/index/r/.cache/1/a`,
    `${GO}/a/@v/v1.zip`,
  ]);
});

it('copies nothing from outside the cache, from a protected place or through a link', async () => {
  const home = scratch(
    holding(['go/pkg/mod/cache/out/@v/v1.zip', `${GO}/hidden/@v/v1.zip`, `${GO}/a/@v/v1.mod`, 'key']),
  );
  symlinkSync(join(home, 'key'), join(home, GO, 'a/@v/v1.zip'));
  const locks = { 'go.sum': '../out v1 h1:x\nhidden v1 h1:x\na v1 h1:x\n\0 v1 h1:x\n' };
  expect(await carried(home, locks, { hidden: [join(home, GO, 'hidden')] })).toEqual([`${GO}/a/@v/v1.mod`]);
});

it('leaves out what does not fit', async () => {
  const files = ['a', 'b', 'c'].map((name) => `${GO}/${name}/@v/v1.zip`);
  const locks = { 'go.sum': 'a v1 h1:x\nb v1 h1:x\nc v1 h1:x\n' };
  expect(await carried(scratch(holding(files)), locks, { maxBytes: 11 })).toEqual(files.slice(0, 2));
});
