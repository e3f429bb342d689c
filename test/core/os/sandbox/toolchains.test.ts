import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeNeeding } from '../../../support/needs.js';
import { writeFiles } from '../../../support/scratch.js';
import { NEEDS, newOwner, USERS } from './support.js';

/** A program that works only if the rest of its installation is there. */
const prints = (file) => `#!/bin/sh\ncat "$HOME/${file}"\n`;
const NODE = '.nvm/versions/node/v20';
const PYTHON = '.local/share/uv/python/cpython-3.12.4';

const TOOLS = {
  [`${NODE}/lib/node_modules/npm/cli.js`]: prints(`${NODE}/lib/node_modules/npm/name`),
  [`${NODE}/lib/node_modules/npm/name`]: 'nvm ',
  '.pyenv/shims/pytest': prints('.pyenv/versions/3.12/name'),
  '.pyenv/versions/3.12/name': 'pyenv ',
  '.cargo/bin/rustup': prints('.rustup/toolchains/stable/name'),
  '.rustup/toolchains/stable/name': 'rust ',
  'sdk/go/bin/go': prints('sdk/go/pkg/tool/name'),
  'sdk/go/pkg/tool/name': 'go ',
  'conda/condabin/conda': prints('conda/conda-meta/name'),
  'conda/conda-meta/name': 'conda ',
  [`${PYTHON}/bin/python3.12`]: prints(`${PYTHON}/lib/python3.12/name`),
  [`${PYTHON}/lib/python3.12/name`]: 'python ',
  '.local/share/uv/tools/ruff/pyvenv.cfg': '',
  '.local/share/uv/tools/ruff/bin/ruff': '#!/bin/sh\n"$HOME/.local/share/uv/tools/ruff/bin/python"\n',
  '.local/lib/python3.12/name': '',
  'agents/node_modules/agent/bin/agent': prints('agents/node_modules/native/name'),
  'agents/node_modules/native/name': 'agent',
};
const SECRETS = [
  ...[`${NODE}/etc/npmrc`, '.cargo/credentials.toml', 'conda/.condarc', '.local/share/keyrings/login'],
  ...['.local/share/uv/credentials/x', 'agents/.env', 'hidden/bin/x', '.ssh/key', 'notes'],
];

function link(owner, links) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(owner.home, name)), { recursive: true });
    symlinkSync(target.replace('~', owner.home), join(owner.home, name));
  }
}

describeNeeding(NEEDS, "the owner's toolchains", () => {
  describe.each(USERS)('as $who', (user) => {
    it.each([undefined, false])('run inside without their tokens, with overlays: %s', async (overlays) => {
      const owner = await newOwner(user, { ...TOOLS, ...Object.fromEntries(SECRETS.map((name) => [name, 'secret'])) });
      link(owner, {
        [`${NODE}/bin/npm`]: '../lib/node_modules/npm/cli.js',
        '.nvm/current': `~/${NODE}`,
        '.cargo/bin/cargo': 'rustup',
        '.local/share/uv/python/cpython-3.12': `~/${PYTHON}`,
        '.local/share/uv/tools/ruff/bin/python': '~/.local/share/uv/python/cpython-3.12/bin/python3.12',
        '.local/bin/ruff': '../share/uv/tools/ruff/bin/ruff',
        '.local/bin/not-a-program': '~/.ssh/key',
        '.local/bin/loop': 'loop',
      });
      const folders = ['.nvm/current/bin', '.pyenv/shims', '.cargo/bin', 'sdk/go/bin', 'conda/condabin', '.local/bin'];
      const path = [...folders, 'hidden/bin', 'missing', ''].map((name) => join(owner.home, name));
      owner.env.PATH = [...path, owner.root, '.', '', owner.env.PATH].join(':');
      const agent = join(owner.home, 'agents/node_modules/agent/bin/agent');
      const sandbox = await owner.describe({ overlays, programs: [agent], hidden: [join(owner.home, 'hidden')] });

      expect(await owner.run(sandbox, `npm; pytest; cargo; go; conda; ruff; ${agent}`)).toEqual({
        code: 0,
        stdout: 'nvm pyenv rust go conda python agent',
        stderr: '',
      });
      expect((await owner.run(sandbox, `cd; cat ${SECRETS.join(' ')}`)).stdout).toBe('');
    });
  });

  it("include the interpreter of the workspace's venv, and nothing else that its links name", async () => {
    const owner = await newOwner(USERS[0], {
      ...TOOLS,
      'private/bin/python3': '#!/bin/sh',
      'private/script': '#!/bin/sh',
    });
    writeFiles(owner.workspace, { '.venv/pyvenv.cfg': '', 'venv/pyvenv.cfg': `home = ${owner.home}/private/bin\n` });
    link(owner, {
      'my project/.venv/bin/python': `~/${PYTHON}/bin/python3.12`,
      'my project/venv/bin/python': '~/private/script',
      'my project/.venv/bin/other': '~/sdk/go/bin/go',
      'my project/tools': '~/private',
    });
    owner.env.PATH += `:${owner.workspace}/.venv/bin:${owner.workspace}/tools`;
    const sandbox = await owner.describe();
    const shared = sandbox.mounts.map(({ target }) => relative(owner.home, target));
    expect(shared.filter((name) => !name.startsWith('..'))).toEqual([`${PYTHON}/bin`, `${PYTHON}/lib`, 'my project']);
    expect((await owner.run(sandbox, '.venv/bin/python')).stdout).toBe('python ');
  });

  it("include the interpreter that an agent's script names", async () => {
    const owner = await newOwner(USERS[0], { 'env/pyvenv.cfg': '', 'env/lib/name': 'found' });
    link(owner, { 'env/bin/python': '/bin/sh' });
    const agent = join(owner.home, 'agent');
    writeFiles(owner.home, { agent: `#!${owner.home}/env/bin/python\ncat ~/env/lib/name` });
    chmodSync(agent, 0o755);
    expect((await owner.run(await owner.describe({ programs: [agent] }), agent)).stdout).toBe('found');
  });
});
