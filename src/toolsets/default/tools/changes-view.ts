import * as z from 'zod';
import { boolean, number, string } from '../../declare/results.js';

const change = z.enum(['added', 'changed', 'deleted']);
const lines = { lines_added: number, lines_removed: number };

const file = z.object({
  path: string,
  change,
  ...lines,
  type: z.enum(['symlink', 'directory']).optional(),
  binary: boolean.optional(),
  protected: boolean.optional(),
  mode: z.object({ from: string, to: string }).optional(),
});

const uncovered = z.object({
  path: string,
  reason: string,
  change: change.optional(),
  written: z.array(string).optional(),
  unchecked: boolean.optional(),
});

/** The `changes` of a result: what differs in the workspace, or null where that was not recorded. */
export const changes = z
  .object({
    added: number,
    changed: number,
    deleted: number,
    ...lines,
    files: z.array(file),
    files_truncated: boolean,
    patch_truncated: boolean,
    not_covered: z.object({
      count: number,
      touched: number,
      unchecked: number,
      paths: z.array(uncovered),
      truncated: boolean,
    }),
    overlapped: boolean,
  })
  .nullable();
