import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseDocument } from 'yaml';
import { BridgeError } from '../../../core/base/errors.js';
import { realPath } from '../../../core/base/paths.js';
import { clip } from '../../../core/base/text/code-points.js';
import { digString } from '../../../core/base/text/json.js';
import { readFound } from '../../../core/os/files/walk.js';
import type { Operator } from '../operator.js';
import { isFolder, type Profile } from '../profiles.js';
import { readText } from '../text-edit.js';

/** `folder` is the name under `skills/`, and may be a symlink. */
export type Skill = { name: string; description: string; profile: string; folder: string };

const MAX_DEPTH = 4;
const MAX_VIEW_CHARS = 80_000;
const NOT_SKILLS = /^(\..*|node_modules|venv|__pycache__)$/;

/** One skill for each name, over all allowed profiles. */
export function listSkills(operator: Operator): Skill[] {
  const byName = new Map<string, Skill>();
  for (const skill of operator.allowedProfiles.flatMap((profile) => skillsOf(operator, profile))) {
    if (!byName.has(skill.name)) byName.set(skill.name, skill);
  }
  return [...byName.values()];
}

export function viewSkill(operator: Operator, name: string, profile: string | null): { path: string; content: string } {
  const profiles = profile === null ? operator.allowedProfiles : [operator.profile(profile)];
  const matches = profiles.flatMap((one) => matching(skillsOf(operator, one), name));
  const texts = matches.map(({ folder }) => readText(join(folder, 'SKILL.md')) ?? '');
  // Each profile has its own copy of a bundled skill, so identical copies count as one match.
  const { folder } = onlyOne(new Set(texts).size === 1 ? matches.slice(0, 1) : matches);
  return { path: join(folder, 'SKILL.md'), content: clip(operator.mask(texts[0] ?? ''), MAX_VIEW_CHARS) };
}

export function findSkill(operator: Operator, profile: Profile, name: string): Skill {
  return onlyOne(matching(skillsOf(operator, profile), name));
}

export function matching(skills: Skill[], name: string): Skill[] {
  const wanted = name.trim().toLowerCase();
  return skills.filter((skill) => [skill.name, basename(skill.folder)].some((one) => one.toLowerCase() === wanted));
}

export function skillsOf({ access, mask }: Operator, profile: Profile): Skill[] {
  const search = (folder: string, depth: number): Skill[] => {
    if (depth > MAX_DEPTH || !isFolder(folder) || access.hides(realPath(folder), true)) return [];
    const path = join(folder, 'SKILL.md');
    if (depth === 0 || !existsSync(path)) {
      const names = readdirSync(folder).filter((name) => !NOT_SKILLS.test(name));
      return names.sort().flatMap((name) => search(join(folder, name), depth + 1));
    }
    if (access.hides(realPath(path), false)) return [];
    const { name, description } = frontMatterOf(mask(readFound({ relative: '', path })?.toString() ?? ''));
    return [{ name: name ?? basename(folder), description: description ?? '', profile: profile.name, folder }];
  };
  return search(join(profile.folder, 'skills'), 0);
}

/** Both are undefined if the front matter is missing or does not parse. */
export function frontMatterOf(text: string): { name?: string; description?: string } {
  const [, yaml = ''] = /^\uFEFF?---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(\r?\n|$)/s.exec(text) ?? [];
  const document = parseDocument(yaml, { version: '1.1', uniqueKeys: false, logLevel: 'error' });
  const read = (key: string): string | undefined => digString({ value: document.get(key) }, 'value')?.trim();
  return document.errors.length > 0 ? {} : { name: read('name'), description: read('description') };
}

function onlyOne([skill, ...others]: Skill[]): Skill {
  if (!skill) throw new BridgeError('not_found', 'There is no skill of that name.', 'Pick one from hermes_skill_list.');
  if (others.length === 0) return skill;
  const candidates = [skill, ...others].map(({ name, profile, folder }) => `${name} (${profile}, ${basename(folder)})`);
  throw new BridgeError(
    'conflict',
    `Several skills match: ${candidates.join(', ')}.`,
    'Name the profile or the folder.',
  );
}
