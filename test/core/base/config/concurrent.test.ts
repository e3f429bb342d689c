// Several processes of the built product edit one file at the same time.
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { whileEditing } from '../../../../src/core/os/flock.js';
import { newOwner } from '../../../owner/setup/owner.js';
import { scratch } from '../../../support/scratch.js';

const numbered = (stem, count) => Array.from({ length: count }, (_, index) => `${stem}-${index}`);

async function runTogether(owner, commands) {
  const results = await Promise.all(commands.map((args) => owner.run(args)));
  expect(results.filter(({ exitCode }) => exitCode !== 0).map(({ stderr }) => stderr)).toEqual([]);
}

describe('edits at the same time', () => {
  it('all reach the config, and each removal takes the workspace that it names', async () => {
    const [leaving, arriving] = [numbered('old', 8), numbered('new', 8)];
    const owner = newOwner({ files: Object.fromEntries([...leaving, ...arriving].map((name) => [`${name}/a`, ''])) });
    const workspaces = [...leaving, 'kept'].map((name) => ({ name, path: join(owner.user, name) }));
    await owner.run(['config', 'set', 'hands', JSON.stringify({ enabled: true, workspaces })]);
    await runTogether(owner, [
      ...leaving.map((name) => ['workspace', 'remove', name]),
      ...arriving.map((name) => ['workspace', 'add', name]),
      ['config', 'set', 'hermes.enabled', 'false'],
      ['config', 'set', 'audit.retention_files', '3'],
      ['config', 'set', 'contexts.soft_cap', '5'],
      ['config', 'set', 'toolsets', 'core,ask'],
    ]);
    const { hands, codex, ...rest } = owner.config();
    expect(hands.workspaces.map(({ name }) => name).sort()).toEqual(['kept', ...arriving]);
    expect(codex.workspaces.map(({ path }) => basename(path)).sort()).toEqual(arriving);
    expect(rest).toMatchObject({
      hermes: { enabled: false },
      audit: { retention_files: 3 },
      contexts: { soft_cap: 5 },
      toolsets: ['core', 'ask'],
    });
    expect(readdirSync(owner.home)).toEqual(['bridge-config.json']);
  }, 120_000);

  it('all reach the record from which uninstall works', async () => {
    const projects = numbered('app', 6);
    const owner = newOwner({ files: Object.fromEntries(projects.map((name) => [`${name}/a`, ''])) });
    await Promise.all(
      projects.map((name) => owner.run(['connect', 'cursor', '--project'], { cwd: join(owner.user, name) })),
    );
    const { connections } = JSON.parse(owner.read('.hermes-bridge/state/setup.json'));
    expect(connections.map(({ project }) => basename(project))).toEqual(projects);
  }, 120_000);

  it('are refused after 20 s of waiting, also through a link to the file, and change nothing', async () => {
    const file = join(scratch({ 'config.json': '{}' }), 'config.json');
    const owner = newOwner();
    mkdirSync(owner.home);
    symlinkSync(file, join(owner.home, 'bridge-config.json'));
    const refused = await whileEditing(file, () => owner.run(['config', 'set', 'hermes.enabled', 'false']));
    expect(refused.exitCode).not.toBe(0);
    expect(refused.stderr).toContain('stayed locked for 20 s, so nothing was changed');
    expect(owner.config()).toEqual({});
  }, 120_000);
});
