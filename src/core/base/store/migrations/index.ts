import { auth } from './auth.js';
import { contexts } from './contexts.js';
import { drafts } from './drafts.js';
import { inputFingerprint } from './input-fingerprint.js';
import { jobSearch } from './job-search.js';
import { jobs } from './jobs.js';
import type { Migration } from './migration.js';
import { waitingJobs } from './waiting-jobs.js';
import { worker } from './worker.js';
import { workerAnsweredBy } from './worker-answered-by.js';
import { workerResults } from './worker-results.js';

export const MIGRATIONS: Migration[] = [
  jobs,
  contexts,
  auth,
  worker,
  waitingJobs,
  workerResults,
  inputFingerprint,
  drafts,
  workerAnsweredBy,
  jobSearch,
];
