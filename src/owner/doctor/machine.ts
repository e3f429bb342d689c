import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import which from 'which';
import { type Check, check } from '../../core/base/check.js';
import type { Home } from '../../core/base/home.js';
import { INSTALL_ROOT } from '../../core/base/installation.js';
import { realPath } from '../../core/base/paths.js';
import { SYSTEM_ADVICE, unsupportedReason } from '../../core/os/system.js';
import { commandLink, isThisCopy, nameOnPath, workingCommand } from '../setup/command-link.js';

export function nodeCheck(version: string = process.version, platform?: string): Promise<Check> {
  return check('Node', () => {
    const needed: string = JSON.parse(readFileSync(join(INSTALL_ROOT, 'package.json'), 'utf8')).engines.node;
    if (!satisfies(version, needed)) {
      const fix = `Install Node 24, then run \`npm rebuild better-sqlite3\` in ${INSTALL_ROOT}.`;
      return { status: 'FAIL', detail: `${version} is not in ${needed}.`, fix };
    }
    const reason = unsupportedReason(platform);
    if (!reason) return version;
    return { status: 'UNSUPPORTED', detail: `${version}. Jobs cannot run, because ${reason}.`, fix: SYSTEM_ADVICE };
  });
}

export function commandCheck(home: Home): Promise<Check> {
  return check('Command', () => {
    const found = which.sync('bridge', { nothrow: true });
    if (found && isThisCopy(found)) return found;
    const fix = commandAdvice(home);
    if (!found) return { status: 'WARN', detail: '`bridge` is not on PATH.', fix };
    const isIproute = basename(dirname(found)) === 'sbin' || ['/usr/bin', '/bin'].includes(dirname(realPath(found)));
    const detail = `\`bridge\` on PATH is ${found}, ${isIproute ? "iproute2's network tool" : 'not this copy'}.`;
    return { status: 'WARN', detail, fix };
  });
}

function commandAdvice(home: Home): string {
  if (isThisCopy(commandLink()))
    return 'Run this, and add it to your shell profile: export PATH="$HOME/.local/bin:$PATH"';
  const link = workingCommand(home, 'install', '--link');
  return nameOnPath() ? `Type \`hermes-bridge\` in its place, or run: ${link}` : link;
}
