import { flag, integer, section } from './fields.js';

export const hermesSection = section({
  enabled: flag().default(true).describe('Whether clients may hand work to Hermes.'),
  stale_run_seconds: integer(1, 86_400).default(3600).describe('Age at which an unfinished run is labelled `stale`.'),
  approval_stale_seconds: integer(1, 86_400)
    .default(1800)
    .describe('Age at which a run that waits for approval is labelled `approval_stale`.'),
  max_runtime_seconds: integer(1, 604_800).default(86_400).describe('Hermes is told to stop a run after this long.'),
});
