import { BridgeError } from '../base/errors.js';
import type { Home } from '../base/home.js';
import { basicEnvironment } from './environment.js';
import { findProgram } from './find.js';
import type { Launch } from './start.js';

export function findRipgrep(home: Home): string {
  const file = findProgram(home, 'rg');
  if (file) return file;
  const action = "Install ripgrep on the bridge's machine, as with `sudo apt-get install ripgrep`.";
  throw new BridgeError('not_configured', 'files_search needs ripgrep, and rg is not on PATH.', action);
}

/** A config file could name a program for ripgrep to run. Version 13 obeys `.rgignore` in spite of `--no-ignore-dot`. */
export function ripgrepLaunch(home: Home, args: string[]): Launch {
  return { file: findRipgrep(home), args: ['--no-config', '--no-ignore-dot', ...args], env: basicEnvironment() };
}
