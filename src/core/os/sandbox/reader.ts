import { statSync } from 'node:fs';
import { realPath } from '../../base/paths.js';
import { guardLaunch, type Launch } from '../start.js';
import { SYSTEM_SECRETS, systemPaths } from './system.js';

/**
 * Wraps a program that reads `folder`, which a job may be changing. The program sees only that folder and the system's
 * files, all read-only, so a link in the folder leads to nothing of the owner's.
 */
export function confineReader(bwrap: string, launch: Launch, folder: string): Launch {
  const { file, args } = guardLaunch(launch);
  const options = [
    ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
    ...systemPaths().flatMap((path) => ['--ro-bind', path, path]),
    ...SYSTEM_SECRETS.flatMap(cover),
    ...['--ro-bind', realPath(file), '/program', '--ro-bind', folder, '/folder', '--chdir', '/folder'],
  ];
  return { file: bwrap, args: [...options, '/program', ...args], env: {} };
}

function cover(secret: string): string[] {
  const path = realPath(secret);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  return stats.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}
