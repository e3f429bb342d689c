import type { Migration } from './migration.js';

export const inputFingerprint: Migration = {
  name: 'input-fingerprint',
  sql: 'ALTER TABLE jobs ADD COLUMN input_fingerprint TEXT;',
};
