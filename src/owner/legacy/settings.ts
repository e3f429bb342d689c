// Brings the old bridge-config.json into the home's. It adds what is not set there, and replaces nothing.
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parseConfig } from '../../core/base/config/load.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import { expandTilde, type Home } from '../../core/base/home.js';
import { dig, digString, isObject, type JsonObject } from '../../core/base/text/json.js';
import { type Change, editConfig, previewConfig, writtenConfig } from '../../core/os/edit-config.js';

export type SettingsPlan = {
  legacy: Home;
  changes: Change[];
  /** The keys whose values differ between the two configs. The home's value is kept. */
  kept: string[];
  warnings: string[];
  /** The text of the old config. Missing if there is none, or if it was imported before. */
  text?: string;
};

/** These lists are merged. Protected paths are among them, so that no workspace is imported without its protection. */
const JOINED_LISTS = /workspaces$|^protected_/;

export function planSettings(home: Home, legacy: Home): SettingsPlan {
  const text = readSettingsFile(legacy.configFile);
  // A second import must not bring back a workspace that the owner has removed since the first.
  if (text === undefined || text === readSettingsFile(importedCopy(home)))
    return { legacy, changes: [], kept: [], warnings: [] };

  const { warnings } = parseConfig(text, legacy.configFile);
  const plan: SettingsPlan = { legacy, changes: [], kept: [], warnings, text };
  const [ours, theirs] = [writtenConfig(home), portableConfig(legacy)];
  // `workspaces` overrides `allowed_workspaces`, so first convert the home's own folders to `workspaces`.
  if (dig(theirs, 'codex', 'workspaces') && isObject(ours.codex) && !ours.codex.workspaces) {
    ours.codex.workspaces = codexWorkspaces(ours.codex);
    plan.changes.push({ key: ['codex', 'workspaces'], value: ours.codex.workspaces });
  }
  merge(plan, [], ours, theirs);
  previewConfig(home, plan.changes);
  return plan;
}

export function storeSettings(home: Home, { legacy, text }: SettingsPlan): void {
  if (text === undefined) return;
  // Planned again, since the config may have been edited while the rest was imported.
  editConfig(home, () => planSettings(home, legacy).changes);
  writeSettingsFile(importedCopy(home), text);
}

function importedCopy(home: Home): string {
  return join(home.state, 'legacy/bridge-config.json');
}

/** The old config with its relative paths made absolute, since they were relative to the old folder. */
function portableConfig(legacy: Home): JsonObject {
  const anchor = (holder: unknown, key: string): void => {
    const path = digString(holder, key);
    if (path && isObject(holder) && expandTilde(path) === path) holder[key] = resolve(legacy.root, path);
  };
  const config = writtenConfig(legacy);
  anchor(config, 'hermes_env');
  anchor(config, 'hermes_config');
  if (!isObject(config.codex)) return config;

  const { allowed_workspaces: _shortForm, ...codex } = config.codex;
  const workspaces = codexWorkspaces(config.codex);
  for (const workspace of workspaces) anchor(workspace, 'path');
  if (digString(codex, 'binary')?.includes('/')) anchor(codex, 'binary');
  return { ...config, codex: { ...codex, workspaces } };
}

function codexWorkspaces({ workspaces, allowed_workspaces: paths }: JsonObject): unknown[] {
  if (Array.isArray(workspaces)) return workspaces;
  return Array.isArray(paths) ? paths.map((path) => ({ path })) : [];
}

function merge(plan: SettingsPlan, key: string[], ours: unknown, theirs: unknown): void {
  if (isDeepStrictEqual(ours, theirs)) return;
  if (isObject(theirs) && (ours === undefined || isObject(ours))) {
    for (const [name, value] of Object.entries(theirs)) merge(plan, [...key, name], dig(ours, name), value);
  } else if (ours === undefined) {
    plan.changes.push({ key, value: theirs });
  } else if (Array.isArray(ours) && Array.isArray(theirs) && JOINED_LISTS.test(key.at(-1) ?? '')) {
    joinLists(plan, key, ours, theirs);
  } else {
    plan.kept.push(key.join('.'));
  }
}

function joinLists(plan: SettingsPlan, key: string[], ours: unknown[], theirs: unknown[]): void {
  for (const entry of theirs.filter((entry) => !ours.some((own) => isDeepStrictEqual(own, entry)))) {
    if (ours.some((own) => isSameWorkspace(own, entry))) plan.kept.push(`${key.join('.')} (${dig(entry, 'path')})`);
    else plan.changes.push({ key: [...key, -1], value: entry });
  }
}

function isSameWorkspace(one: unknown, other: unknown): boolean {
  const same = (field: string, plain: (value: string) => string): boolean => {
    const [a, b] = [digString(one, field), digString(other, field)];
    return a !== undefined && b !== undefined && plain(a) === plain(b);
  };
  return same('path', (path) => resolve(expandTilde(path))) || same('name', (name) => name.toLowerCase());
}
