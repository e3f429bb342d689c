// Releases and installs of this very project, from the files of the checkout.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { create } from 'tar';
import { expect, vi } from 'vitest';
import { toolCalls, writeHome } from './bridge.js';
import { ROOT } from './cli.js';
import { CODEX, writeCodexConfig } from './codex.js';
import { writeSums } from './release.js';
import { scratch } from './scratch.js';

const ADDON = 'build/Release/better_sqlite3.node';
/** Unpacking these is most of the cost of an `npm ci`, and a copy of the checkout is only ever built. */
const NOT_FOR_BUILDING = /^(@biomejs\/|@types\/|(axe-core|fast-check|knip|playwright-core|typescript|vitest)$)/;

/** For a file whose tests install and build, which takes minutes on a busy machine. */
export function allowSlowInstalls() {
  vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });
}

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

export function editFile(path: string, edit: (text: string) => string) {
  const text = readFileSync(path, 'utf8');
  expect(edit(text), `an edit of ${path}`).not.toBe(text);
  writeFileSync(path, edit(text));
}

export function copyCheckout(repo: string) {
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: ROOT, encoding: 'utf8' }).split('\0');
  for (const path of tracked.filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(repo, path));
  }
  const manifest = readJson(repo, 'package.json');
  const tools = Object.entries(manifest.devDependencies).filter(([name]) => !NOT_FOR_BUILDING.test(name));
  writeFileSync(
    join(repo, 'package.json'),
    JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(tools) }),
  );
}

/** Commits, tags and packs with the checkout's own build tools, which spares `release build` its `npm ci`. */
export async function cutRelease(project, version: string, signer: string) {
  const [tag, manifest] = [`v${version}`, join(project.repo, 'package.json')];
  writeFileSync(manifest, JSON.stringify({ ...readJson(manifest), version }));
  const commit = project.commit();
  project.tag({ name: tag, signer }).assets = scratch();
  const file = join(project.assets, `hermes-bridge-${version}.tgz`);
  symlinkSync(join(ROOT, 'node_modules'), join(project.repo, 'node_modules'));
  await execa(process.execPath, ['scripts/package.js', tag, commit, file], { cwd: project.repo });
  rmSync(join(project.repo, 'node_modules'));
  writeSums(project.assets);
  return { tag, file, assets: project.signSums([signer]).assets };
}

/**
 * The environment for an npm that installs the product. better-sqlite3's real install script runs, and finds an addon
 * that is compiled already where it looks for a download.
 */
export function installEnvironment(node = process.execPath, modules = join(ROOT, 'node_modules')) {
  const [prebuilds, cwd] = [scratch(), join(modules, 'better-sqlite3')];
  const abi = execFileSync(node, ['--print', 'process.versions.modules'], { encoding: 'utf8' }).trim();
  const name = `better-sqlite3-v${readJson(cwd, 'package.json').version}-node-v${abi}-linux-${process.arch}.tar.gz`;
  create({ file: join(prebuilds, name), cwd, gzip: { level: 1 }, sync: true }, [ADDON]);
  const quiet = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };
  // Those of the `npm test` that runs this name the checkout as the place to install into.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/.test(name));
  const PATH = `${dirname(node)}:${process.env.PATH}`;
  return { ...Object.fromEntries(inherited), ...quiet, PATH, npm_config_better_sqlite3_local_prebuilds: prebuilds };
}

/** A home whose one workspace is open to the real Codex. `env` is what its server needs. */
export function codexHome(modelUrl: string) {
  const [folder, workspace] = [scratch(), scratch()];
  const home = writeHome(folder, { codex: { binary: CODEX, workspaces: [{ path: workspace, max_concurrency: 2 }] } });
  return { home, workspace, env: writeCodexConfig(folder, modelUrl) };
}

/** Starts an installed `bridge` as a shell would, by its first line and PATH, and has Codex answer through it. */
export async function expectCodexJob(modelUrl: string, command: string, node = process.execPath) {
  const { home, workspace, env } = codexHome(modelUrl);
  const client = new Client({ name: 'test', version: '1' });
  const launch = { command, args: ['serve', '--home', home], env: { ...env, PATH: `${dirname(node)}:${env.PATH}` } };
  await client.connect(new StdioClientTransport({ ...launch, cwd: workspace }));
  try {
    const { call } = toolCalls(client);
    const { job_id } = await call('codex_submit_task', { prompt: 'SAY:installed', workspace });
    const result = () => call('codex_task_result', { job_id, wait_seconds: 20 });
    await expect.poll(result).toMatchObject({ status: 'completed', answer: 'installed' });
  } finally {
    await client.close();
  }
}
