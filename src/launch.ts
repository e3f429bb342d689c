// What bin/run.js runs. Clients and services keep starting this copy after an upgrade, so it hands over to the version
// that the home has selected.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printNotice } from './cli/output.js';
import { type Home, homeFlag, locateHome } from './core/base/home.js';
import { INSTALL_ROOT, LAUNCH_ROOT_VARIABLE } from './core/base/installation.js';
import type { main } from './main.js';
import { readHistory, versionsFolder } from './release/upgrade/selection.js';

export async function launch(argv: string[]): Promise<void> {
  delete process.env[LAUNCH_ROOT_VARIABLE];
  const selected = await loadSelected(locateHome(homeFlag(argv)));
  await (selected ?? (await loadMain(INSTALL_ROOT)))(argv);
}

/** If the selected version cannot load, this copy runs instead, so that the owner can still roll back. */
async function loadSelected(home: Home): Promise<typeof main | undefined> {
  try {
    const root = readHistory(home, INSTALL_ROOT).at(-1);
    if (!root) return undefined;
    process.env[LAUNCH_ROOT_VARIABLE] = INSTALL_ROOT;
    return await loadMain(root);
  } catch {
    const problem = `The version selected in ${versionsFolder(home)} cannot be loaded, so the first copy runs.`;
    printNotice(`Bridge warning: ${problem} Run \`bridge upgrade --rollback\`.`);
    return undefined;
  }
}

async function loadMain(root: string): Promise<typeof main> {
  return (await import(pathToFileURL(join(root, 'dist/main.js')).href)).main;
}
