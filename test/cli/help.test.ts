import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT, runCli } from '../support/cli.js';

const manifest = JSON.parse(readFileSync(join(ROOT, 'oclif.manifest.json'), 'utf8'));
const commands = Object.values(manifest.commands).filter(({ hidden }) => !hidden);

describe('the overview', () => {
  it('names every command and topic once, and starts with install', async () => {
    const { stdout, exitCode } = await runCli(['--help']);
    const [, main, inherited] = stdout.split(/^(?:SET UP|COMMANDS OF HERMES-MCP-BRIDGE)$/m);
    const listed = [...main.match(/(?<=^ {2})[a-z-]+(?= {2,}[A-Z])/gm), ...inherited.match(/[a-z-]+/g)];
    expect(exitCode).toBe(0);
    expect(listed[0]).toBe('install');
    expect(listed.sort()).toEqual([...new Set(commands.map(({ id }) => id.split(':')[0]))].sort());
  });

  it.each([
    [[], 'SET UP'],
    [['help'], 'SET UP'],
    [['help', 'jobs', 'undo'], '--redo'],
  ])('answers %j', async (words, text) => {
    expect((await runCli(words)).stdout).toContain(text);
  });
});

describe.each(commands.map((command) => [command.id.replaceAll(':', ' '), command]))('bridge %s', (name, command) => {
  it('has a summary, and examples that use its own flags', () => {
    expect(command.summary).toMatch(/^[A-Z].*\.$/);
    expect(command.examples.length).toBeGreaterThan(0);
    for (const example of command.examples) {
      expect(example).toContain(`bridge ${name}`);
      for (const flag of example.match(/(?<= --)[a-z-]+/g) ?? []) {
        expect(command.flags[flag] ?? command.flags[flag.replace(/^no-/, '')], flag).toBeDefined();
      }
    }
  });

  it('says what each flag takes', () => {
    const taking = Object.values(command.flags).filter(({ type, hidden }) => type === 'option' && !hidden);
    expect(taking.filter(({ helpValue, options }) => !helpValue && !options).map((flag) => flag.name)).toEqual([]);
  });
});

it('gives a flag the same type and letter wherever it appears', () => {
  const flags = commands.flatMap((command) => Object.values(command.flags));
  const letters = flags.filter(({ char }) => char);
  const clashes = [
    ...flags.filter((flag) => flags.some(({ name, type }) => name === flag.name && type !== flag.type)),
    ...letters.filter((flag) => letters.some(({ name, char }) => (name === flag.name) !== (char === flag.char))),
  ];
  expect(clashes.map(({ name }) => name)).toEqual([]);
});

it('refuses an agent that does not exist, and names those that do', async () => {
  const { exitCode, stderr } = await runCli(['jobs', 'list', '--agent', 'codx']);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/codex, .*hermes, opencode/);
});
