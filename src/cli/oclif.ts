import { userInfo } from 'node:os';
import { Config, Errors, run } from '@oclif/core';
import { succeeds } from '../core/base/attempt.js';
import { BridgeError, toBridgeError } from '../core/base/errors.js';
import { INSTALL_ROOT } from '../core/base/installation.js';
import { printError } from './output.js';
import { printOverview } from './overview.js';

const OPTIONS = { root: INSTALL_ROOT, userPlugins: false, devPlugins: false };

export async function runOclif(argv: string[]): Promise<void> {
  const words = argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv;
  supplyMissingShell();
  try {
    if (words.every((word) => word === '--help' || word === '-h')) printOverview(await Config.load(OPTIONS));
    else await run(words, OPTIONS);
    if (words.length === 0) (await import('./waiting-line.js')).printWaitingDrafts();
  } catch (cause) {
    if (cause instanceof Errors.ExitError) process.exitCode = cause.oclif.exit;
    else printError(toFailure(cause), argv.includes('--json'));
  }
}

/** Without SHELL, oclif looks the user up in /etc/passwd. That throws for a uid with no entry, as in a container. */
function supplyMissingShell(): void {
  if (process.env.SHELL === undefined && !succeeds(userInfo)) process.env.SHELL = '/bin/sh';
}

function toFailure(cause: unknown): BridgeError {
  if (!(cause instanceof Errors.CLIError)) return toBridgeError(cause);
  return new BridgeError('usage', `${cause.message.replaceAll(':', ' ')}.`, 'See `bridge --help`.');
}
