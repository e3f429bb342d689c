// Links `bridge` into ~/.local/bin. Our messages all say to run `bridge`, but a clone has no such command until it is
// linked, and iproute2 has a program of the same name.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError, systemCode } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { realPath } from '../../core/base/paths.js';
import { shellQuote } from '../../core/base/text/terminal.js';
import { LAUNCHER } from '../../core/os/launch-line.js';
import { updateInstalled } from './installed.js';

export function commandLink(): string {
  return join(homedir(), '.local/bin/bridge');
}

export function isThisCopy(path: string | null): boolean {
  return path !== null && existsSync(path) && realPath(path) === realPath(LAUNCHER);
}

/** The name under which the owner's shell finds this copy. */
export function nameOnPath(): string | undefined {
  return ['bridge', 'hermes-bridge'].find((name) => isThisCopy(which.sync(name, { nothrow: true })));
}

/** Like `ownerCommand`, but it names this copy in a way that works even if `bridge` is not on PATH. */
export function workingCommand(home: Home, ...words: string[]): string {
  return (nameOnPath() ?? shellQuote(LAUNCHER)) + ownerCommand(home, ...words).slice('bridge'.length);
}

export function needsLink(): boolean {
  return nameOnPath() === undefined && !existsSync(commandLink());
}

/** Returns false if the link was already there. */
export function linkCommand(home: Home): boolean {
  const link = commandLink();
  if (isThisCopy(link)) return false;
  if (existsSync(link)) throw new BridgeError('conflict', `${link} is another program.`, 'Move it away first.');
  try {
    mkdirSync(dirname(link), { recursive: true });
    // A dead link may still be there, as after the clone has moved.
    rmSync(link, { force: true });
    symlinkSync(LAUNCHER, link);
  } catch (cause) {
    const message = `${link} cannot be made (${systemCode(cause)}).`;
    throw new BridgeError('storage_error', message, "Check its folder's owner and mode, or add --no-link.", { cause });
  }
  updateInstalled(home, () => ({ link }));
  return true;
}

export function unlinkCommand(home: Home, link: string): void {
  if (isThisCopy(link)) rmSync(link);
  updateInstalled(home, () => ({ link: undefined }));
}
