// What of the owner's a draft gets to read.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { packagesAround } from '../os/sandbox/installations.js';
import type { Share } from './draft-agent.js';

/** A program from npm loads the packages beside its own. Any other is taken to be one file. */
export function installationOf(realProgram: string): string {
  return packagesAround(realProgram) ?? realProgram;
}

/** Those of `names` in `folder` that exist. A link would lead nowhere in the sandbox, so its target is shared. */
export function shareFrom(folder: string, names: string[], inHome: string): Share[] {
  return names
    .filter((name) => existsSync(join(folder, name)))
    .map((name) => ({ source: realpathSync(join(folder, name)), inHome: join(inHome, name) }));
}

/** One by one, since skills are often links, and agents keep hidden records of their own beside them. */
export function shareSkills(folder: string, inHome: string): Share[] {
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const visible = names.filter((name) => !name.startsWith('.'));
  return shareFrom(folder, visible, inHome);
}

/** The skills that several agents read. */
export function shareCommonSkills(): Share[] {
  return shareSkills(join(homedir(), '.agents/skills'), '.agents/skills');
}
