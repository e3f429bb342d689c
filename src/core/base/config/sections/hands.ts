import { resolve } from 'node:path';
import { expandTilde } from '../../home.js';
import { absolutePath, flag, integer, lazySection, list, matching, text } from './fields.js';

export const WORKSPACE_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/;

const workspace = lazySection(() => ({
  name: matching(WORKSPACE_NAME, 'up to 64 letters, digits, _ or -, starting with a letter or digit').describe(
    'What clients call the folder.',
  ),
  path: absolutePath().describe('The folder.'),
}));

const namePatterns = () =>
  list(text(1024).regex(/^[^/\\]*$/, { error: 'must be a file name pattern, without / or \\' })).default([]);

const distinct = (values: string[]): boolean => new Set(values).size === values.length;

export const handsSection = lazySection(() => ({
  enabled: flag().default(false).describe('Whether clients may list and read files directly.'),
  workspaces: list(workspace)
    .refine((all) => distinct(all.map(({ name }) => name.toLowerCase())), { error: 'must have distinct names' })
    .refine((all) => distinct(all.map(({ path }) => resolve(expandTilde(path)))), { error: 'must have distinct paths' })
    .default([])
    .describe('Folders that clients may read.'),
  max_read_bytes: integer(1024, 1_048_576).default(65_536).describe('Largest file that can be read, in bytes.'),
  max_read_chars: integer(1024, 1_048_576).default(65_536).describe('Largest file that can be read, in characters.'),
  max_list_entries: integer(1, 1000).default(200).describe('Most entries in one listing.'),
  protected_name_patterns: namePatterns().describe('More names to hide, as shell-style patterns in any case.'),
  exempt_names: namePatterns().describe(
    'Names that hide nothing, as such patterns. It counts for every toolset and for diffs, and opens no protected path.',
  ),
  protected_paths: list(absolutePath()).default([]).describe('More files and folders to hide.'),
})).refine(({ enabled, workspaces }) => !enabled || workspaces.length > 0, {
  path: ['workspaces'],
  error: 'must name at least one folder while hands.enabled is true',
});
