import type { Agent } from '../agent.js';

export const hermes: Agent = {
  title: 'Hermes',
  supervisor: () => import('./driver.js'),
  owner: () => import('./owner.js'),
  // As in hermes-mcp-bridge's log, a run is filed under Hermes's own id, and `submit` means that Hermes accepted it.
  // The steps before that are filed under the job's id, which `job_id` gives.
  auditWords(step, { id, nativeId }) {
    if (nativeId !== null) return [{ ...step, subject: nativeId, details: { ...step.details, job_id: id } }];
    return [step.action === 'submit' ? { ...step, action: 'admit' } : step];
  },
};
