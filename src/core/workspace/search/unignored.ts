// Ripgrep decides which files of a folder a search covers.
import { posix } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { holdsUserHome } from '../../base/paths.js';
import { MIB } from '../../base/text/sizes.js';
import { ripgrepLaunch } from '../../os/ripgrep.js';
import { runCut } from '../../os/run.js';
import { toRaw, toText } from '../changes/names.js';
import { findRepository } from '../changes/survey.js';

const LISTING_MS = 10_000;
const MAX_LISTING_BYTES = 16 * MIB;

/** The arguments with which ripgrep, run in `folder`, names files there that git does not ignore. */
export function walkArguments(folder: string, isDraft = false): string[] {
  // The ignore rules of the folders above count only within the project's own repository.
  const top = isDraft ? undefined : findRepository(toRaw(folder))?.top;
  const rules = top && !holdsUserHome(toText(top)) ? [] : ['--no-require-git', '--no-ignore-parent'];
  return ['--null', '--hidden', '--glob=!.git', '--no-messages', '--no-ignore-messages', ...rules, '.'];
}

export function namesIn(output: string): string[] {
  return output.split('\0').slice(0, -1).map(posix.normalize);
}

/** The paths below `folder` of the files that git does not ignore. Undefined if ripgrep is missing or cannot list all. */
export async function listUnignored(home: Home, folder: string): Promise<string[] | undefined> {
  try {
    const launch = { ...ripgrepLaunch(home, ['--files', ...walkArguments(folder)]), cwd: folder };
    const limits = { deadline: AbortSignal.timeout(LISTING_MS), maxBytes: MAX_LISTING_BYTES };
    const { stdout, stderr, exitCode, cut } = await runCut(launch, limits);
    return cut || exitCode === null || (exitCode !== 0 && stderr !== '') ? undefined : namesIn(stdout);
  } catch (error) {
    if (error instanceof BridgeError) return undefined;
    throw error;
  }
}
