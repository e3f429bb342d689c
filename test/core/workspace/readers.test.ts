// Every reader of the built product hides the same names, and opens the same exempted ones.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { readUpload } from '../../../src/toolsets/gateway/client/upload.js';
import { filesBelow, withReadable } from '../../../src/toolsets/worker/inspect/scope.js';
import { scopeOf } from '../../../src/toolsets/worker/settings.js';
import { confirmOnTerminal, writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';

const FAKE_CODEX = fileURLToPath(new URL('../../support/fake-codex.js', import.meta.url));

const SECRET = [
  ...['prod.env', 'deploy/Prod.ENV.local', '.aws/credentials', '.kube/config', '.docker/config.json', 'auth.json'],
  ...['secrets.yaml', 'sEcrets.toml', 'githubTokenOld.txt', 'github_token', 'api-key.txt', 'k8s/secrets/prod/db.yaml'],
  ...['terraform.tfstate', 'dotfiles/.config/gh/hosts.yml', 'model-access'],
];
const ORDINARY = [
  ...['secrets.py', 'tokenizer.json', 'password-form.tsx', 'vite.env.ts', 'example.env', 'secrets.example.yaml'],
  ...['oauth/client.ts', 'private/notes.txt'],
];
const EXEMPTED = ['.env.example', 'design-token.json'];
const ALL = [...SECRET, ...ORDINARY, ...EXEMPTED];
const OPEN = [...ORDINARY, ...EXEMPTED].sort();

function project(names, exempt_names) {
  const root = scratch(Object.fromEntries(names.map((name) => [name, `in ${name}.\n`])));
  const home = writeHome(scratch(), {
    toolsets: ['core', 'operator'],
    hands: { enabled: true, workspaces: [{ name: 'work', path: root }], exempt_names },
    codex: { binary: FAKE_CODEX, workspaces: [{ path: root }] },
    operator: { allowed_paths: [root] },
    worker: { readable_roots: [root], api_key_file: join(root, 'model-access') },
  });
  return { root, home };
}

/** The names for which `read` succeeds. Any other must be refused as protected. */
async function readable(names, read) {
  const found = [];
  for (const name of names) {
    await read(name).then(
      () => found.push(name),
      (error) => expect(error.message, name).toContain('protected'),
    );
  }
  return found.sort();
}

describe('one list of secret names', () => {
  it('holds for Hands and the operator tools', async () => {
    const { root, home } = project(ALL, ['.ENV.example', 'design-*']);
    const { call, refusal } = await serve(home);
    expect(await readable(ALL, (path) => call('hands_read', { workspace: 'work', path }))).toEqual(OPEN);
    expect(await readable(ALL, (path) => call('hermes_read_file', { path }))).toEqual(OPEN);
    const { matches } = await call('hermes_search_files', { pattern: 'in ' });
    expect(matches.map(({ path }) => path.slice(root.length + 1)).sort()).toEqual(OPEN);
    const { entries } = await call('hands_list', { workspace: 'work' });
    const files = entries.filter(({ kind }) => kind === 'file').map(({ name }) => name);
    expect(files.sort()).toEqual(OPEN.filter((name) => !name.includes('/')));
    expect((await call('hands_list', { workspace: 'work', path: 'oauth' })).entries).toHaveLength(1);
    const refused = await refusal('hands_read', { workspace: 'work', path: 'absent-secrets.yaml' });
    expect(JSON.stringify(refused)).toContain('hands.exempt_names');
  });

  it("holds for the worker's inputs and for uploads", async () => {
    const { root, home } = project(ALL, EXEMPTED);
    const bridge = new Bridge(locateHome(home));
    const walked = await withReadable(scopeOf(bridge), root, async (folder) => [...filesBelow(folder)]);
    expect(walked.map(({ relative }) => relative).sort()).toEqual(OPEN);
    expect(await readable(ALL, (name) => readUpload(bridge, join(root, name)))).toEqual(OPEN);
  });

  it("holds for a job's diff, also where a folder has taken a secret file's place", async () => {
    const { root, home } = project(ALL, EXEMPTED);
    const { call } = await serve(home);
    const prompt = `RUN:rm ${ALL.join(' ')}; mkdir github_token`;
    const { job_id } = await call('codex_submit_task', { workspace: root, prompt, mode: 'workspace-write' });
    await confirmOnTerminal(home, ['codex-approve', job_id], 'APPROVE');
    await call('codex_task_status', { job_id, wait_seconds: 60 });
    const { stdout } = await runCli(['jobs', 'diff', job_id, '--home', home]);
    expect(ALL.filter((name) => stdout.includes(`-in ${name}.`)).sort()).toEqual(OPEN);
  });

  it('leaves source code open in a folder that is named for secrets', async () => {
    const names = ['credentials/provider.go', 'credentials/aws.json', 'vault/note.md', '.docker/compose.yml'];
    const { call } = await serve(project(names, []).home);
    const open = await readable(names, (path) => call('hands_read', { workspace: 'work', path }));
    expect(open).toEqual(['.docker/compose.yml', 'credentials/provider.go', 'vault/note.md']);
  });

  it("opens no protected folder and nothing of the bridge's, whatever is exempted", async () => {
    const closed = ['.aws/config', '.codex/auth.json', 'app/.git/config', 'app/.ssh/config', 'app/bridge-config.json'];
    const user = scratch(Object.fromEntries([...closed, 'app/.env', 'bridge-home/notes'].map((name) => [name, 'x'])));
    const hands = { enabled: true, workspaces: [{ name: 'work', path: user }], exempt_names: ['*'] };
    const { call } = await serve(writeHome(user, { hands }), { env: { HOME: user } });
    const read = (path) => call('hands_read', { workspace: 'work', path });
    expect(await readable([...closed, 'app/.env', 'bridge-home/notes'], read)).toEqual(['app/.env']);
  });
});
