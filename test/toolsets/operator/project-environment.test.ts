import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { describeNeeding } from '../../support/needs.js';
import { writeFiles } from '../../support/scratch.js';
import { commitAll, EVERYTHING, installation } from './support.js';

describeNeeding({ python3: 'python3', git: 'git' }, "a project's virtual environment", () => {
  let hermes, venv;

  const test = (command, workdir = '.') => hermes.apply('hermes_workspace_run_test', { command, workdir });
  const program = (path, script) => {
    writeFiles(hermes.folder, { [path]: script });
    execFileSync('chmod', ['+x', hermes.at(path)]);
  };

  beforeAll(() => {
    const global = '#!/bin/sh\necho global\n';
    hermes = installation(EVERYTHING, { 'bin/pytest': global, 'bin/mypy': global, 'project/tests/a.py': '' });
    commitAll(hermes.at('project'));
    venv = hermes.at('project/.venv');
    execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
    const [python] = readdirSync(`${venv}/lib`);
    writeFiles(venv, { [`lib/${python}/site-packages/pytest.py`]: 'import sys; print(sys.prefix)', '.gitignore': '*' });
    program('project/.venv/bin/pytest', `#!${venv}/bin/python\nimport pytest\n`);
    program('project/.venv/bin/git', `#!/bin/sh\necho planted\n`);
  });

  it.each([
    ['pytest -q', '.'],
    ['python -m pytest', '.'],
    ['python3 -m pytest', 'tests'],
    ['.venv/bin/pytest tests', '.'],
    ['../.venv/bin/python -m pytest', 'tests'],
  ])('runs `%s` in %s', async (command, workdir) => {
    expect(await test(command, workdir)).toMatchObject({ stdout: `${venv}\n`, environment: venv });
  });

  it('says when the program is not from it', async () => {
    expect(await test('mypy')).toMatchObject({ stdout: 'global\n', note: expect.stringContaining('has no mypy') });
  });

  it('may be a link, and is not lent to a repository inside the project', async () => {
    mkdirSync(hermes.at('project/inner/.git'), { recursive: true });
    expect(await test('pytest', 'inner')).toMatchObject({ stdout: 'global\n', environment: null });
    symlinkSync(venv, hermes.at('project/inner/venv'));
    expect(await test('pytest', 'inner')).toMatchObject({ stdout: `${venv}\n` });
  });

  it('opens no other program to a path', async () => {
    writeFiles(hermes.folder, { 'pyvenv.cfg': '' });
    for (const command of [
      '../bin/pytest',
      './pytest',
      'tests/bin/pytest',
      '.venv/bin/pip list',
      '.venv/bin/git diff',
    ]) {
      expect((await hermes.failure('hermes_workspace_run_test', { command })).code, command).toBe('PERMISSION_DENIED');
    }
  });

  it('is used by no other tool', async () => {
    expect((await hermes.apply('hermes_owner_run_command', { command: 'pytest' })).stdout).toBe('global\n');
    expect((await test('git status')).stdout).not.toContain('planted');
    expect((await hermes.call('hermes_safe_command', { command: 'git branch' })).stdout).toBe('* main\n');
  });
});
