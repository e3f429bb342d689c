// The real Go and Cargo find a project's packages in a draft that may reach no host.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { listen } from '../../../support/loopback.js';
import { describeNeeding } from '../../../support/needs.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { newOwner } from './support.js';

const lacks = (program) => !which.sync(program, { nothrow: true });

async function startRegistry(files) {
  const { url, close } = await listen((request, response) => {
    const file = files(url)[decodeURIComponent(request.url)];
    response.writeHead(file ? 200 : 404).end(file);
  });
  onTestFinished(close);
  return url;
}

const pack = async (files, program, ...args) =>
  (await execa(program, args, { cwd: scratch(files), encoding: 'buffer', stripFinalNewline: false })).stdout;

describeNeeding({ ...DRAFT_NEEDS, zip: 'zip', tar: 'tar' }, "the packages in the owner's caches", () => {
  it.skipIf(lacks('go'))('serve Go', { timeout: 120_000 }, async () => {
    const [name, list] = ['a.example/Greet@v1.0.0', 'module a.example/Greet\n'];
    const module = { [`${name}/go.mod`]: list, [`${name}/greet.go`]: 'package greet // from the cache\n' };
    const zip = await pack(module, 'zip', '-qrD', '-', 'a.example');
    const GOPROXY = await startRegistry(() => ({
      '/a.example/!greet/@v/v1.0.0.mod': list,
      '/a.example/!greet/@v/v1.0.0.zip': zip,
    }));
    const owner = await newOwner({
      files: {
        'go.mod': 'module shop\ngo 1.18\nrequire a.example/Greet v1.0.0\n',
        'shop.go': 'package shop\nimport _ "a.example/Greet"\n',
      },
    });
    const env = { GOPROXY, GOSUMDB: 'off', GOTOOLCHAIN: 'local', GOFLAGS: '-modcacherw' };
    await execa('go', ['mod', 'tidy'], { cwd: owner.workspace, env: { ...owner.env, ...env }, extendEnv: false });

    const job = await (await owner.serve({ env })).run(`RUN:cat "$(go list -f '{{.Dir}}' a.example/Greet)/greet.go"`);
    expect([job.state, owner.heard().slice(-500)]).toEqual(['completed', expect.stringContaining('from the cache')]);
  });

  it.skipIf(lacks('cargo'))('serve Cargo', { timeout: 120_000 }, async () => {
    const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\n`;
    const files = { 'greet-1.0.0/Cargo.toml': manifest('greet'), 'greet-1.0.0/src/lib.rs': '// from the cache\n' };
    const crate = await pack(files, 'tar', '-cz', 'greet-1.0.0');
    const cksum = createHash('sha256').update(crate).digest('hex');
    const registry = await startRegistry((url) => ({
      '/config.json': JSON.stringify({ dl: url }),
      '/gr/ee/greet': JSON.stringify({ name: 'greet', vers: '1.0.0', deps: [], features: {}, cksum }),
      '/greet/1.0.0/download': crate,
    }));
    const owner = await newOwner({
      files: { 'Cargo.toml': `${manifest('shop')}[dependencies]\ngreet = "1"\n`, 'src/lib.rs': '' },
    });
    const settings = `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${registry}/"\n`;
    writeFiles(owner.env.HOME, { '.cargo/config.toml': settings });
    const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
    await execa('cargo', ['fetch'], { cwd: owner.workspace, env: { ...owner.env, ...env }, extendEnv: false });

    const job = await (await owner.serve({ env })).run('RUN:cargo fetch && cat ~/.cargo/registry/src/*/*/src/lib.rs');
    expect([job.state, owner.heard().slice(-500)]).toEqual(['completed', expect.stringContaining('from the cache')]);
  });
});
