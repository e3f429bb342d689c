// Skills and the folders on PATH are shown to a job without the owner naming them. This finds the secrets that lie
// there, so that the sandbox can hide them.
import { statSync } from 'node:fs';
import { delimiter } from 'node:path';
import { realPath } from '../../base/paths.js';
import type { Sandbox } from '../../os/sandbox/sandbox.js';
import { toRaw, toText } from '../../workspace/changes/names.js';
import { secretFinder } from '../../workspace/drafts/secrets.js';
import { compileProtection, type Protection } from '../../workspace/protection.js';
import type { Share } from '../draft-agent.js';

/** A folder on PATH may hold a whole store of packages, which would take seconds to search. */
const DEPTH_ON_PATH = 2;

/** Only names count, since all of an agent's instructions and skills lie in a protected folder. */
export function secretsInAgentShares(shares: Share[], protection: Protection): string[] {
  const byName = { ...protection, paths: [] };
  const [isProtected, find] = [compileProtection(byName), secretFinder(byName)];
  return shares.flatMap(({ source }) => {
    const real = realPath(source);
    return isProtected('/', real.slice(1)) ? real : find(real, toRaw(real)).map(toText);
  });
}

/** A program stays, since many are named like a secret: `detect-secrets`, `git-credential-manager`. */
export function secretsOnPath(toolchains: Pick<Sandbox, 'mounts' | 'variables'>, protection: Protection): string[] {
  const onPath = toolchains.variables.PATH?.split(delimiter) ?? [];
  const find = secretFinder(protection);
  return toolchains.mounts
    .filter(({ source }) => onPath.includes(source))
    .map(({ source }) => realPath(source))
    .flatMap((folder) => find(folder, toRaw(folder), DEPTH_ON_PATH).map(toText))
    .filter((path) => !isProgram(path));
}

function isProgram(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return Boolean(stats?.isFile() && stats.mode & 0o100);
}
