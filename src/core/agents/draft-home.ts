import { chmodSync, lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { shellQuote } from '../base/text/terminal.js';
import type { Launch } from '../os/start.js';
import type { DraftPlan, DraftRunner, Share, Turn } from './draft-agent.js';

export type PreparedTurn = { launch: Launch; shares: Share[] };

/**
 * Writes the settings into `folder`, the private home as the host sees it, with a mount point for each share that
 * still exists. An earlier job may have left anything there, and none of its processes may be running.
 */
export function prepareTurn(runner: DraftRunner, plan: DraftPlan, folder: string, turn: Turn): PreparedTurn {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  // Agents run commands in a login shell, where /etc/profile resets PATH and the owner's profile would restore it.
  const files = { '.profile': `export PATH=${shellQuote(turn.path)}\n`, ...runner.files(plan, turn) };
  for (const [path, text] of Object.entries(files)) writeFile(folder, path, text);
  const shares = plan.shares.filter(({ source, inHome }) => {
    const stats = statSync(source, { throwIfNoEntry: false });
    if (stats?.isDirectory()) makeFolders(folder, inHome);
    else if (stats) writeFile(folder, inHome, '');
    return stats;
  });
  const launch = runner.launch(plan, turn);
  return { launch: { ...launch, env: { HOME: turn.home, PATH: turn.path, ...launch.env } }, shares };
}

function writeFile(home: string, path: string, text: string): void {
  const file = join(makeFolders(home, dirname(path)), basename(path));
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
}

/** Whatever stands in a folder's place is removed, so no link is followed. */
function makeFolders(home: string, path: string): string {
  return path.split('/').reduce((parent, name) => {
    const folder = join(parent, name);
    if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      rmSync(folder, { force: true });
      mkdirSync(folder);
    }
    chmodSync(folder, 0o700);
    return folder;
  }, home);
}
