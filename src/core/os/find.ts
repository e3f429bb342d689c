import { configuredPath } from '../base/config/load.js';
import { BridgeError } from '../base/errors.js';
import type { Home } from '../base/home.js';
import { candidates, findOnPath } from './search-path.js';
import { currentJudge, judgeProgram, refusal } from './trust.js';

/**
 * The absolute path of a configured program, given as a path or as a name on PATH. Undefined if it is not installed.
 * Throws if the only one found is a file that a job could have written.
 */
export function findProgram(home: Home, program: string): string | undefined {
  const usable = findUsableProgram(home, program);
  if (usable) return usable;
  const [file] = candidates(locate(home, program));
  const doubt = file && judgeProgram(currentJudge(), file);
  if (doubt) throw refusal(file, doubt);
  return undefined;
}

/** Like `findProgram`, but it throws if the program is not installed. `action` says how to get it. */
export function requireProgram(home: Home, program: string, title: string, action: string): string {
  const found = findProgram(home, program);
  if (found) return found;
  throw new BridgeError('unavailable', `The ${title} program (${program}) was not found.`, action);
}

/** Like `findProgram`, but it returns undefined where that one throws. */
export function findUsableProgram(home: Home, program: string): string | undefined {
  return findOnPath(locate(home, program));
}

function locate(home: Home, program: string): string {
  return program.includes('/') ? configuredPath(home, program) : program;
}
