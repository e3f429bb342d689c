import { statSync } from 'node:fs';
import { shellQuote } from '../base/text/terminal.js';
import { makeHomeFolder, writeHomeFile } from '../os/sandbox/home.js';
import type { Launch } from '../os/start.js';
import type { DraftPlan, DraftRunner, Share, Turn } from './draft-agent.js';

export type PreparedTurn = { launch: Launch; shares: Share[] };

/**
 * Writes the settings into `folder`, the private home as the host sees it, with a mount point for each share that
 * still exists. An earlier job may have left anything there, and none of its processes may be running.
 */
export function prepareTurn(runner: DraftRunner, plan: DraftPlan, folder: string, turn: Turn): PreparedTurn {
  // Agents run commands in a login shell, where /etc/profile resets PATH and the owner's profile would restore it.
  const files = { '.profile': `export PATH=${shellQuote(turn.path)}\n`, ...runner.files(plan, turn) };
  for (const [path, text] of Object.entries(files)) writeHomeFile(folder, path, text);
  const shares = plan.shares.filter(({ source, inHome }) => {
    const stats = statSync(source, { throwIfNoEntry: false });
    if (stats?.isDirectory()) makeHomeFolder(folder, inHome);
    else if (stats) writeHomeFile(folder, inHome, '');
    return stats;
  });
  const launch = runner.launch(plan, turn);
  return { launch: { ...launch, env: { HOME: turn.home, PATH: turn.path, ...launch.env } }, shares };
}
