// Hermes has no command or route that writes a skill, so its files are written directly.

import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { isWithin, realPath } from '../../../core/base/paths.js';
import { countChars } from '../../../core/base/text/code-points.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { parseRelativePath } from '../../../core/os/files/beneath.js';
import { whileEditingNow } from '../../../core/os/flock.js';
import { replaceFile } from '../backups.js';
import { type Change, fingerprint } from '../change.js';
import { servingDaemon } from '../hermes-daemon/status.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import {
  diffOf,
  missingFile,
  type Patch,
  patchText,
  readText,
  requireUnchanged,
  requireUnmasked,
} from '../text-edit.js';
import { findSkill, frontMatterOf, matching, skillsOf } from './find.js';

export type SkillName = { profile: string; name: string };
export type SkillFile = SkillName & { file_path: string };

type Proposal = { proposed_content: string | null; old_string: string | null; new_string: string | null };
type Target = { profile: Profile; name: string; folder: string; file: string; path: string; text: string | undefined };

const SKILL_NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;
const SUPPORT_FOLDERS = ['references', 'templates', 'scripts', 'assets'];
const LIMITS = { skillChars: 100_000, descriptionChars: 1024, fileBytes: MIB };

export function diffSkill(operator: Operator, args: SkillFile & Proposal): { diff: string } {
  const { file, text = '' } = existing(operator, args);
  const { proposed_content, old_string, new_string } = args;
  const current = operator.mask(text);
  const patched =
    old_string === null || new_string === null ? undefined : patchText(current, { old_string, new_string });
  // With old_string and new_string given, an empty proposed_content counts as left out.
  const proposed = proposed_content || (patched?.text ?? proposed_content);
  if (proposed === null) {
    const action = 'Pass proposed_content, or both old_string and new_string.';
    throw new BridgeError('invalid_argument', 'There is nothing to compare with.', action);
  }
  return {
    diff: diffOf(file, current, proposed),
    ...fingerprint('current', current),
    ...fingerprint('proposed', proposed),
  };
}

export function planCreateSkill(
  operator: Operator,
  { name, content, ...args }: SkillName & { content: string },
): Change {
  const profile = operator.profile(args.profile);
  if (!SKILL_NAME.test(name)) {
    const action = 'Use up to 64 lower-case letters, digits, dots, _ or -, starting with a letter or digit.';
    throw new BridgeError('invalid_argument', 'That cannot be the name of a skill.', action);
  }
  const folder = join(profile.folder, 'skills', name);
  if (existsSync(folder) || matching(skillsOf(operator, profile), name).length > 0) {
    throw new BridgeError(
      'conflict',
      `A skill or category named ${name} exists.`,
      'Use hermes_skill_edit, or another name.',
    );
  }
  return planSave(operator, 'create', targetIn(operator, { profile, name, folder }, 'SKILL.md'), content);
}

export function planWriteSkill(operator: Operator, verb: 'edit' | 'write', args: SkillFile, content: string): Change {
  return planSave(operator, verb, existing(operator, args), content);
}

export function planPatchSkill(operator: Operator, args: SkillFile & Patch): Change {
  const target = existing(operator, args);
  const before = target.text ?? missingFile(target.path);
  const { text, match_count } = patchText(requireUnmasked(operator.mask, before), args);
  const { plan, apply } = planSave(operator, 'patch', target, text);
  return { plan: { ...plan, match_count }, apply: async () => ({ ...(await apply()), match_count }) };
}

/** Hermes's daemon rereads a skill's text each time, but builds the list of skills in its prompt only once. */
export function restartNote(operator: Operator, profile: Profile): { note?: string } {
  const note = "The running gateway lists new, renamed and removed skills in the model's prompt only after a restart.";
  return servingDaemon(operator, profile).id ? { note } : {};
}

function existing(operator: Operator, args: SkillFile): Target {
  const profile = operator.profile(args.profile);
  return targetIn(operator, { ...findSkill(operator, profile, args.name), profile }, args.file_path);
}

function targetIn({ access }: Operator, skill: Pick<Target, 'profile' | 'name' | 'folder'>, asked: string): Target {
  const [top = '', ...below] = parseRelativePath(asked);
  const file = [top, ...below].join('/');
  const path = access.locate(join(skill.folder, file));
  const isSupport = SUPPORT_FOLDERS.includes(top) && below.length > 0;
  if ((file === 'SKILL.md' || isSupport) && isWithin(realPath(skill.folder), path)) {
    return { ...skill, file, path, text: readText(path) };
  }
  const action = `Name SKILL.md, or a file of the skill's own below ${SUPPORT_FOLDERS.join(', ')}.`;
  throw new BridgeError('policy_denied', 'A skill can have no such file.', action);
}

function planSave(operator: Operator, verb: string, target: Target, content: string): Change {
  const { profile, file, path, text } = target;
  // A skill that is linked in from elsewhere is written only where the owner allows writing.
  if (!isWithin(join(realPath(profile.folder), 'skills'), path)) operator.access.forWriting(path, 'allowed');
  checkContent(target, content);
  const diff = diffOf(file, operator.mask(text ?? ''), operator.mask(content));
  return {
    plan: { [`would_${verb}`]: true, path, diff, ...fingerprint('content', content) },
    apply() {
      // Create the folder first, since taking the lock would create it with private permissions.
      mkdirSync(dirname(path), { recursive: true });
      const backup = whileEditingNow(path, () => {
        requireUnchanged(file, text, readText(path));
        // Hermes does not see front matter behind a BOM.
        return replaceFile(operator.bridge.home, path, content.replace(/^\uFEFF/, ''), 0o644);
      });
      return { path, backup, ...(file === 'SKILL.md' && restartNote(operator, profile)) };
    },
  };
}

function checkContent({ file, name: expected }: Target, content: string): void {
  if (file === 'SKILL.md' ? countChars(content) > LIMITS.skillChars : Buffer.byteLength(content) > LIMITS.fileBytes) {
    const message = 'SKILL.md may have 100,000 characters, and any other file 1 MiB.';
    throw new BridgeError('limit_exceeded', message, 'Move details into files under references/.');
  }
  if (file !== 'SKILL.md') return;
  const { name, description } = frontMatterOf(content);
  if (name === expected && description && countChars(description) <= LIMITS.descriptionChars) return;
  const message = `SKILL.md must start with YAML front matter that has the name ${expected} and a description.`;
  const action = 'Put name and description (1024 characters at most) between two --- lines. Quote a text with a colon.';
  throw new BridgeError('invalid_argument', message, action);
}
