import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Home } from './home.js';

/** The folder that holds package.json. The bundler decides how deep this code lies, hence the search. */
export const INSTALL_ROOT: string = findRoot(dirname(fileURLToPath(import.meta.url)));

function findRoot(folder: string): string {
  return existsSync(join(folder, 'package.json')) || folder === dirname(folder) ? folder : findRoot(dirname(folder));
}

/** Set by the launcher when it hands over to a version that `bridge upgrade` installed. */
export const LAUNCH_ROOT_VARIABLE = 'BRIDGE_LAUNCH_ROOT';

/** The copy of the bridge that clients and services start. It stays the same across upgrades, unlike INSTALL_ROOT. */
export const LAUNCH_ROOT: string = process.env[LAUNCH_ROOT_VARIABLE] ?? INSTALL_ROOT;

/** The bridge's own files, by what messages call them. No job or client may write to any of them. */
export function ownPlaces(home: Home): Record<string, string> {
  return {
    "the bridge's home": home.root,
    "the bridge's installation": INSTALL_ROOT,
    "the bridge's launcher": LAUNCH_ROOT,
    'the Node that runs the bridge': process.execPath,
  };
}
