import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check } from '../../core/base/check.js';
import { findRipgrep } from '../../core/os/ripgrep.js';

/** A missing ripgrep is a warning, since every other tool works without it. */
export async function searchChecks({ home, config }: Bridge): Promise<Check[]> {
  if (!config.toolsets.includes('jobs')) return [];
  return [await check('Search', () => `files_search uses ${findRipgrep(home)}`)];
}
