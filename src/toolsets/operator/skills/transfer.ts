// Copying and removing whole skills. Whatever they replace is moved to the backups.

import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { realPath } from '../../../core/base/paths.js';
import { dig, isObject, parseJson } from '../../../core/base/text/json.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { backupPath } from '../../../core/os/files/backup-path.js';
import { readFound, walkFiles } from '../../../core/os/files/walk.js';
import { dropSurplus } from '../backups.js';
import type { Change } from '../change.js';
import type { Operator, ProfilePair } from '../operator.js';
import type { Profile } from '../profiles.js';
import { restartNote, type SkillName } from './edit.js';
import { findSkill, matching, type Skill, skillsOf } from './find.js';

type SkillContent = { files: { name: string; bytes: Buffer; mode: number }[]; skipped: string[]; size: number };

const MAX_FILES = 2000;
const MAX_BYTES = 32 * MIB;

/** With `replace`, a skill of the same name in the target is replaced. */
export function planCopySkill(operator: Operator, args: ProfilePair & { name: string }, replace: boolean): Change {
  const [source, target] = operator.pair(args);
  const skill = findSkill(operator, source, args.name);
  const [old] = matching(skillsOf(operator, target), skill.name);
  const folder = old?.folder ?? join(target.folder, relative(source.folder, skill.folder));
  if (old ? !replace : existsSync(folder)) {
    const message = `The profile ${target.name} has a skill or folder of that name.`;
    throw new BridgeError('conflict', message, 'Delete it there first, or edit it.');
  }
  operator.access.locate(folder);
  if (old) refusePinned(target, old);
  const { files, skipped, size } = readSkill(operator, skill);
  const facts = { path: folder, file_count: files.length, total_size: size, skipped: skipped.slice(0, 50) };
  return {
    plan: { would_copy: true, ...facts, replaces: Boolean(old), files: files.slice(0, 50).map(({ name }) => name) },
    apply() {
      mkdirSync(dirname(folder), { recursive: true });
      const staging = mkdtempSync(join(target.folder, '.skill-'));
      try {
        for (const { name, bytes, mode } of files) {
          mkdirSync(dirname(join(staging, name)), { recursive: true });
          writeFileSync(join(staging, name), bytes, { mode });
        }
        const backup = old ? moveToBackups(target, old) : null;
        renameSync(staging, folder);
        return { ...facts, backup, ...restartNote(operator, target) };
      } finally {
        rmSync(staging, { recursive: true, force: true });
      }
    },
  };
}

export function planDeleteSkill(operator: Operator, args: SkillName): Change {
  const profile = operator.profile(args.profile);
  const skill = findSkill(operator, profile, args.name);
  refusePinned(profile, skill);
  const names = readSkill(operator, skill).files.map(({ name }) => name);
  const facts = { path: skill.folder, file_count: names.length };
  return {
    plan: { would_delete: true, ...facts, files_preview: names.slice(0, 20) },
    apply: () => ({ ...facts, backup: moveToBackups(profile, skill), ...restartNote(operator, profile) }),
  };
}

function readSkill({ access }: Operator, skill: Skill): SkillContent {
  const folder = realPath(skill.folder);
  const content: SkillContent = { files: [], skipped: [], size: 0 };
  const skips = (name: string, isFolder: boolean): boolean => {
    const hidden = access.hides(join(folder, name), isFolder);
    if (hidden) content.skipped.push(name);
    return hidden;
  };
  for (const file of walkFiles(folder, skips)) {
    const bytes = readFound(file);
    if (bytes) content.files.push({ name: file.relative, bytes, mode: statSync(file.path).mode & 0o777 });
    else content.skipped.push(file.relative);
    content.size += bytes?.length ?? 0;
    if (content.files.length > MAX_FILES || content.size > MAX_BYTES) {
      const message = `The skill has more than ${MAX_FILES} files or 32 MiB.`;
      throw new BridgeError('limit_exceeded', message, 'The owner must move it by hand.');
    }
  }
  return content;
}

function refusePinned(profile: Profile, { name, folder }: Skill): void {
  const usage = parseJson(readSettingsFile(join(profile.folder, 'skills/.usage.json')) ?? '{}');
  if (!isObject(usage)) {
    const message = 'skills/.usage.json does not parse, so the skill may be pinned.';
    throw new BridgeError('config_invalid', message, 'The owner must correct that file.');
  }
  if (![name, basename(folder)].some((key) => dig(usage, key, 'pinned'))) return;
  throw new BridgeError('policy_denied', `The skill ${name} is pinned.`, 'The owner can run `hermes curator unpin`.');
}

/** It stays in the profile, so that one rename moves it, and leaves `skills/`, where Hermes would still find it. */
function moveToBackups(profile: Profile, { folder }: Skill): string {
  const backups = join(profile.folder, 'backups/skills', basename(folder));
  mkdirSync(backups, { recursive: true, mode: 0o700 });
  const backup = backupPath(backups, basename(folder));
  renameSync(folder, backup);
  dropSurplus(backup);
  return backup;
}
