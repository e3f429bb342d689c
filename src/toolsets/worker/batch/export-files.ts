import { join } from 'node:path';
import type { Home } from '../../../core/base/home.js';
import { jobFolder } from '../job.js';

export function exportFiles(home: Home, jobId: string): { results: string; review: string; csv: string } {
  const file = (name: string): string => join(jobFolder(home, jobId), name);
  return { results: file('results.jsonl'), review: file('review.jsonl'), csv: file('results.csv') };
}
