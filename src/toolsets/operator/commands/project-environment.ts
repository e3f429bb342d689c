// A Python project's tests need its virtual environment: the machine's own pytest imports other packages.
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../../core/base/paths.js';
import { BARE_PATH, type Environment } from '../../../core/os/environment.js';
import type { Access } from '../access.js';

const USUAL_NAMES = ['.venv', 'venv', 'env'];

/** The nearest environment from `folder` upwards, within its repository and the allowed folders. */
export function findEnvironment(access: Access, folder: string): string | undefined {
  if (!access.roots.some((root) => isWithin(root, folder))) return undefined;
  const found = USUAL_NAMES.map((name) => join(folder, name)).find(isEnvironment);
  const isTop = folder === '/' || existsSync(join(folder, '.git'));
  return found ?? (isTop ? undefined : findEnvironment(access, dirname(folder)));
}

/** The environment that a program such as `.venv/bin/pytest` is part of. It throws if that is in no allowed folder. */
export function environmentOf(access: Access, folder: string, program: string): string | undefined {
  const programs = dirname(resolve(folder, program));
  const environment = dirname(programs);
  if (basename(programs) !== 'bin') return undefined;
  // The folder around it is judged, since `.venv` itself is often a link to a cache.
  access.forRunning(dirname(environment), 'allowed');
  return isEnvironment(environment) ? environment : undefined;
}

/** What the environment's `activate` script would set. */
export function activated(environment: string): Environment {
  return { VIRTUAL_ENV: environment, PATH: [join(environment, 'bin'), process.env.PATH || BARE_PATH].join(delimiter) };
}

function isEnvironment(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg'));
}
