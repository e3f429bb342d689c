import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { completions } from '../../src/cli/completion.js';
import { ROOT, runCli } from '../support/cli.js';
import { runOnTerminal } from '../support/pty.js';
import { scratch } from '../support/scratch.js';

const commands = Object.values(JSON.parse(readFileSync(join(ROOT, 'oclif.manifest.json'), 'utf8')).commands);

describe('completion', () => {
  it.each([
    ['bridge works', ['workspace']],
    ['bridge workspace ', ['add', 'allow', 'list', 'remove', 'share', 'trust']],
    ['bridge connect --home x cl', ['claude-code', 'claude-desktop']],
    ['bridge connect codex ', []],
    ['bridge tunnel service st', ['start', 'status', 'stop']],
    ['bridge workspace add . --only ', ['codex', 'hands']],
    ['bridge install --no-h', ['--no-hermes-api']],
    ['bridge install --workspace ', []],
    ['bridge nonsense ', []],
  ])('of "%s"', (line, words) => {
    expect(completions(commands, line)).toEqual(words);
  });

  it('works at the Tab key in bash, and falls back to file names', async () => {
    const { stdout: script } = await runCli(['completion', 'bash']);
    const folder = scratch({ rc: `PS1='ready> '\n${script}\n`, 'some-project/a': '' });
    const terminal = runOnTerminal('bash', ['--noprofile', '--rcfile', 'rc'], { cwd: folder, env: { HOME: folder } });
    await terminal.waitFor('ready> ');
    terminal.type('hermes-bridge works\t');
    await terminal.waitFor('workspace ');
    terminal.type('add some-\t');
    expect(await terminal.waitFor(/some-\S+\//)).toBe('some-project/');
    terminal.close();
  });
});
