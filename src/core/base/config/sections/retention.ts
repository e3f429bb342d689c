import { integer, lazySection } from './fields.js';

export const MAX_RETENTION_DAYS = 36_500;

export const retentionSection = lazySection(() => ({
  days: integer(1, MAX_RETENTION_DAYS)
    .optional()
    .describe('`serve` prunes the prompts, output and snapshots of jobs that ended this long ago. Default: never.'),
}));
