import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that holds package.json. The bundler decides how deep this code lies, hence the search. */
export const INSTALL_ROOT: string = findRoot(dirname(fileURLToPath(import.meta.url)));

function findRoot(folder: string): string {
  return existsSync(join(folder, 'package.json')) || folder === dirname(folder) ? folder : findRoot(dirname(folder));
}

/** Set by the launcher when it hands over to a version that `bridge upgrade` installed. */
export const LAUNCH_ROOT_VARIABLE = 'BRIDGE_LAUNCH_ROOT';

/** The copy whose bin/run.js launch lines name. It stays the same across upgrades, unlike INSTALL_ROOT. */
export const LAUNCH_ROOT: string = process.env[LAUNCH_ROOT_VARIABLE] ?? INSTALL_ROOT;
