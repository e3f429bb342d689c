// Turns the protected paths into a list that Codex's sandbox can deny.

import { existsSync, readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { isWithin, realPath } from '../../base/paths.js';
import { PROCESS_FOLDER } from '../../os/system.js';

/** What a job's commands need even if it lies in a protected folder: Codex itself, its skills and the allowed folder. */
export type KeptVisible = { binary: string; codexHome: string; policyRoot: string };

export function hiddenPaths(protectedPaths: string[], kept: KeptVisible, workFolder: string): string[] {
  // Codex cannot mount over a link. Its commands have a process folder of their own, which they need.
  const paths = [...new Set(protectedPaths.map(realPath))].filter((path) => path !== PROCESS_FOLDER);
  const needed = [
    kept.policyRoot,
    ...ownSkills(kept.codexHome),
    ...[kept.binary, process.execPath].flatMap((program) => installationsOf(realPath(program), paths)),
  ];
  const hidden = [...new Set(paths.flatMap((path) => hideAround(path, needed)))];
  return hidden.filter(
    (path) =>
      !hidden.some((outer) => outer !== path && isWithin(outer, path)) &&
      // For a path that is missing, Codex would put a placeholder in the workspace.
      (existsSync(path) || !isWithin(workFolder, path)),
  );
}

/** Codex cannot allow reading below a denied folder. So where one holds something needed, its other entries are denied. */
function hideAround(path: string, needed: string[]): string[] {
  const inside = needed.filter((kept) => isWithin(path, kept));
  if (inside.length === 0) return [path];
  if (inside.includes(path)) return [];
  const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => !entry.isSymbolicLink());
  // A database's `-wal` file appears only when it is opened, so that name is denied in advance.
  const names = entries.flatMap(({ name }) => (/\.(sqlite|db)$/.test(name) ? [name, `${name}-wal`] : [name]));
  return names.flatMap((name) => hideAround(join(path, name), inside));
}

/** Codex names the owner's skills to the model, which reads them with a command. `.system` holds Codex's stock ones. */
function ownSkills(codexHome: string): string[] {
  const skills = realPath(join(codexHome, 'skills'));
  return existsSync(skills) && readdirSync(skills).some((name) => name !== '.system') ? [skills] : [];
}

/** Codex runs itself inside its sandbox, and may be installed in a place such as ~/.codex/packages or ~/.hermes/node. */
function installationsOf(program: string, protectedPaths: string[]): string[] {
  const holders = protectedPaths.filter((path) => isWithin(path, program));
  return holders.map((path) => join(path, String(relative(path, program).split(sep)[0])));
}
