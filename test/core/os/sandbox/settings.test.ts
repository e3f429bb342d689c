import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { expect, it } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { newOwner, USERS } from './support.js';

const pem = (kind, body) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----\n`;

const FILES = {
  '.npmrc': [
    '\uFEFFregistry = "https://me:SECRET@npm.test/"',
    '; registry=https://old.test/',
    '@a:registry=https://npm.test:8443/@a/',
    '//npm.test/:_authToken=SECRET',
    '_auth=SECRET',
    'cafile=~/ca.pem',
  ].join('\r\n'),
  '.yarnrc': 'registry "https://SECRET@yarn.test"\n"//yarn.test/:_authToken" SECRET\nstrict-ssl false\n',
  '.yarnrc.yml': 'npmAuthToken: SECRET\nnpmScopes:\n  a: {npmRegistryServer: "https://a.test", npmAuthIdent: SECRET}\n',
  '.config/pnpm/rc': 'registry=https://pnpm.test/?key=SECRET\n',
  '.pip/pip.conf': '[global]\nindex-url = https://old.test\ntrusted-host: pip.test\n',
  '.config/pip/pip.conf': `[global]
index-url = https://me:SECRET/SECRET@pip.test/simple
proxy = http://me:SECRET@proxy.test
extra-index-url =
    https://me@work:SECRET@one.test/simple
    https://two.test/simple
`,
  '.config/uv/uv.toml':
    '[[index]]\nname = "a"\nurl = "https://me:SECRET@uv.test"\npassword = "SECRET"\ndefault = true\n',
  '.cargo/config.toml':
    '[registries.a]\nindex = "sparse+https://cargo.test/"\ntoken = "SECRET"\n[env]\nKEY = "SECRET"\n',
  '.cargo/config': 'token = "SECRET',
  '.config/go/env': 'GOPROXY=https://me:SECRET@go.test,https://SECRET@two.test|direct\nGOAUTH=SECRET\n',
  '.gitconfig':
    '[user]\nname = Old\nsigningKey = SECRET\nname = "Zoë \\"Z\\" #1"\nemail = z@home.test\n[http]\nextraHeader = SECRET\n',
  'ca.pem': pem('PRIVATE KEY', 'SECRET') + pem('CERTIFICATE', 'AAAA'),
};

it("carries the owner's registries, certificates and name, and no token", async () => {
  const owner = await newOwner(USERS[0], FILES);
  Object.assign(owner.env, {
    PIP_INDEX_URL: 'https://me:SECRET@pip.test/simple',
    SSL_CERT_FILE: join(owner.home, 'ca.pem'),
    PIP_CERT: join(owner.home, '.npmrc'),
    NPM_TOKEN: 'SECRET',
    CARGO_REGISTRIES_A_TOKEN: 'SECRET',
    UV_INDEX_A_PASSWORD: 'SECRET',
  });
  const variables = await owner.call('carrySettings', { folder: owner.folder, home: '/job' });
  const home = join(owner.folder, 'home');
  const read = (name) => readFileSync(join(home, name.replace(/^\/job/, '')), 'utf8');

  expect(variables).toEqual({
    PIP_INDEX_URL: 'https://pip.test/simple',
    SSL_CERT_FILE: expect.stringMatching(/^\/job/),
  });
  expect(read(variables.SSL_CERT_FILE)).toBe(pem('CERTIFICATE', 'AAAA'));
  expect(read('.npmrc').split('\n')).toEqual(
    expect.arrayContaining(['registry=https://npm.test/', '@a:registry=https://npm.test:8443/@a/']),
  );
  expect(read(/cafile=(.*)/.exec(read('.npmrc'))[1])).toBe(pem('CERTIFICATE', 'AAAA'));
  expect(read('.yarnrc')).toBe('"registry" "https://yarn.test"\n"strict-ssl" false\n');
  expect(parseYaml(read('.yarnrc.yml'))).toEqual({ npmScopes: { a: { npmRegistryServer: 'https://a.test' } } });
  expect(read('.config/pnpm/rc')).toBe('registry=https://pnpm.test/\n');
  expect(read('.config/pip/pip.conf').split('\n')).toEqual(
    expect.arrayContaining([
      ...['[global]', 'index-url=https://pip.test/simple', 'trusted-host=pip.test'],
      'extra-index-url=https://one.test/simple https://two.test/simple',
    ]),
  );
  expect(parseToml(read('.config/uv/uv.toml')).index).toEqual([{ name: 'a', url: 'https://uv.test', default: true }]);
  expect(parseToml(read('.cargo/config.toml'))).toEqual({ registries: { a: { index: 'sparse+https://cargo.test/' } } });
  expect(read('.config/go/env')).toBe('GOPROXY=https://go.test,https://two.test|direct\n');
  expect(execFileSync('git', ['config', '-f', join(home, '.gitconfig'), '-l'], { encoding: 'utf8' })).toBe(
    'user.name=Zoë "Z" #1\nuser.email=z@home.test\n',
  );
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ parentPath, name }) => readFileSync(join(parentPath, name))).join()).not.toContain('SECRET');
});
