import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { BridgeError, systemCode } from './errors.js';

/** Where one owner's settings and state live. */
export type Home = { root: string; configFile: string; state: string };

const DEFAULT_HOME = '~/.hermes-bridge';

export function locateHome(flag?: string): Home {
  const root = resolve(expandTilde(flag || process.env.BRIDGE_HOME || DEFAULT_HOME));
  return { root, configFile: join(root, 'bridge-config.json'), state: join(root, 'state') };
}

/** The value of `--home`, for code that runs before the command line is parsed. */
export function homeFlag(argv: string[]): string | undefined {
  for (const [index, word] of argv.entries()) {
    if (word === '--') break;
    if (word === '--home') return argv[index + 1];
    if (word.startsWith('--home=')) return word.slice('--home='.length);
  }
  return undefined;
}

export function isDefaultHome({ root }: Home): boolean {
  return root === expandTilde(DEFAULT_HOME);
}

export function expandTilde(path: string): string {
  return path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path;
}

/** Creates a folder under `state/` that only the owner can enter, and returns its path. */
export function stateFolder(home: Home, ...parts: string[]): string {
  const folder = join(home.state, ...parts);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(home.state, 0o700);
  } catch (error) {
    const message = `The state folder ${home.state} cannot be made private and writable (${systemCode(error)}).`;
    throw new BridgeError('storage_error', message, 'Choose a folder of your own with --home.', { cause: error });
  }
  return folder;
}
