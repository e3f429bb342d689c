import type { Agent } from '../agent.js';
import type { DraftJob, DraftSpec } from './job.js';

/** The kind of job that runs another agent in a sandboxed copy. */
export const draft: Agent = {
  supervisor: () => import('./driver.js'),
  owner: async (job) => ({ owner: await (await import('./owner.js')).ownerSideOf(job as DraftJob) }),
  auditWords: (step, { spec }) => [{ ...step, details: { ...step.details, agent: (spec as DraftSpec).agent } }],
};
