import { text } from '../../declare/arguments.js';
import { boolean, number, string, stringOrNull, strings } from '../../declare/results.js';
import { SAFE_COMMANDS, TEST_COMMANDS } from '../commands/allowed.js';
import { planOwnerCommand, planShellCommand, planTest, runSafeCommand } from '../commands/commands.js';
import { timeout, workdir } from './arguments.js';
import { type OperatorTool, operatorTool } from './declare.js';
import { outcome } from './results.js';

const ran = { argv: strings, ...outcome };

export const commandTools: OperatorTool[] = [
  operatorTool({
    name: 'hermes_safe_command',
    description: 'Runs one of a few fixed commands that only report on the machine or a repository.',
    level: 'read_only',
    switch: 'safe_command',
    mutates: 'never',
    layer: 'system',
    input: { command: text(`Exactly one of: ${SAFE_COMMANDS.join(', ')}.`), timeout: timeout(20, 120), workdir },
    output: ran,
    read: runSafeCommand,
  }),
  operatorTool({
    name: 'hermes_workspace_run_test',
    description:
      "Runs a project's tests or linter in an allowed folder, which runs its code. It uses the project's .venv. May take 600 s.",
    level: 'workspace',
    mutates: 'always',
    layer: 'workspace',
    input: {
      command: text(
        `One of these, with a few arguments and no shell syntax: ${Object.keys(TEST_COMMANDS).join(', ')}.`,
      ),
      workdir,
      timeout: timeout(120, 600),
    },
    output: { ...ran, environment: stringOrNull, note: string },
    plan: planTest,
  }),
  operatorTool({
    name: 'hermes_owner_run_command',
    description: "Runs any program with the owner's rights, without a shell. May take 600 s.",
    level: 'owner',
    mutates: 'always',
    layer: 'owner',
    input: {
      command: text('A program and its arguments. Quotes work; pipes do not.'),
      timeout: timeout(120, 600),
      workdir,
    },
    output: { ...ran, owner_mode: boolean },
    plan: planOwnerCommand,
  }),
  operatorTool({
    name: 'hermes_run_command',
    description: "Runs a shell command with the owner's rights. What it leaves running is ended. May take 120 s.",
    level: 'owner',
    switch: 'terminal',
    mutates: 'always',
    layer: 'system',
    input: { command: text('A command line for sh.'), timeout: timeout(30, 120), workdir },
    output: { output: string, exit_code: number, error: stringOrNull },
    plan: planShellCommand,
  }),
];
