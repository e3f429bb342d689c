import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { shellQuote } from '../../../src/core/base/text/terminal.js';
import { inspectProcess, isAlive } from '../../../src/core/os/identity.js';
import { splitCommand } from '../../../src/toolsets/operator/commands/words.js';
import { processIn } from '../../core/jobs/support.js';
import { serve } from '../../support/setups.js';
import { EVERYTHING, installation } from './support.js';

describe('a command line', () => {
  it('splits into the words that were quoted', () => {
    const word = fc.string({ unit: fc.constantFrom(...'a \'"\\|$;é\n'), maxLength: 8 });
    const property = fc.property(fc.array(word, { maxLength: 5 }), (args) => {
      expect(splitCommand(['run', ...args].map(shellQuote).join(' '))).toEqual(['run', ...args]);
    });
    fc.assert(property, { seed: 7 });
  });

  // Only previews are asked for, so a guard that failed would run nothing.
  it.each([
    ['hermes_workspace_run_test', 'npm test; echo x', 'INVALID_ARGUMENT'],
    ['hermes_workspace_run_test', 'npm test $(echo x)', 'INVALID_ARGUMENT'],
    ['hermes_workspace_run_test', 'npm test\necho x', 'INVALID_ARGUMENT'],
    ['hermes_workspace_run_test', 'npm ls', 'PERMISSION_DENIED'],
    ['hermes_workspace_run_test', 'npm test 1 2 3 4 5', 'PERMISSION_DENIED'],
    ['hermes_workspace_run_test', 'mypy ../hermes/.env', 'PERMISSION_DENIED'],
    ['hermes_workspace_run_test', 'git diff --no-index a b', 'PERMISSION_DENIED'],
    ['hermes_workspace_run_test', 'pytest -k "token or format"', undefined],
    ['hermes_owner_run_command', 'echo rm -rf /', 'PERMISSION_DENIED'],
    ['hermes_owner_run_command', 'echo git push --force', 'PERMISSION_DENIED'],
    ['hermes_owner_run_command', 'echo git add -A', 'PERMISSION_DENIED'],
    ['hermes_owner_run_command', 'ls ../hermes/.env', 'PERMISSION_DENIED'],
    ['hermes_owner_run_command', 'git log --format=%s tokenizer.ts', undefined],
    ['hermes_run_command', 'echo curl x | true || echo x | sh', 'PERMISSION_DENIED'],
    ['hermes_run_command', `echo ${'x'.repeat(8000)}`, 'LIMIT_EXCEEDED'],
    ['hermes_safe_command', 'date -u', 'PERMISSION_DENIED'],
    ['hermes_safe_command', 'uname  -a', undefined],
  ])('%s, case %#', async (tool, command, code) => {
    expect((await installation().reply(tool, { command })).structuredContent.code).toBe(code);
  });
});

describe('a program', () => {
  it('that is missing gives 127', async () => {
    const failure = await installation().failure('hermes_owner_run_command', { command: 'no-such-program' });
    expect(failure).toMatchObject({ success: false, returncode: 127 });
  });

  it('that overruns gives 124, and is ended with what it started', async () => {
    const result = await installation().failure('hermes_run_command', {
      command: 'setsid sleep 600 & echo $!; wait',
      timeout: 2,
    });
    expect(result).toMatchObject({ exit_code: 124, error: 'The command was ended after 2 s.' });
    expect(inspectProcess(Number(result.output))?.zombie ?? true).toBe(true);
  });

  it.each(['sleep 600', `trap '' TERM; sleep 600`, 'setsid sleep 600'])(
    'ends with the server, which holds its time limit: %s',
    async (start) => {
      const { home, env, at } = installation();
      const bridge = await serve(home, { env });
      const command = `${start} & echo $! > ${at('child')}; wait`;
      const call = bridge.call('hermes_run_command', { command, timeout: 120, dry_run: false }).catch(() => {});
      const child = await processIn(at('child'));
      // A reply shows that the server is past starting the command.
      await bridge.client.ping();
      process.kill(bridge.pid, 'SIGTERM');
      await call;
      await expect.poll(() => isAlive(child)).toBe(false);
    },
  );

  it('has 120 s at most in the terminal', async () => {
    const { plan } = await installation().call('hermes_run_command', { command: 'true', timeout: 999 });
    expect(plan.timeout).toBe(120);
  });

  it('shows the start and end of long output, without credentials', async () => {
    const script = '#!/bin/sh\necho AKIAABCDEFGHIJKLMNOP "api_key: abc123abc123abc"; seq 200000; exit 3';
    const { returncode, stdout } = await installation(EVERYTHING, { 'bin/npm': script }).failure(
      'hermes_workspace_run_test',
      { command: 'npm test' },
    );
    expect([returncode, stdout.length]).toEqual([3, 4096]);
    expect(stdout).toMatch(/^\[REDACTED\] api_key: \[REDACTED\]\n1\n.*\n200000\n$/s);
  });
});
