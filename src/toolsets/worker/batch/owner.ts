import { rmSync } from 'node:fs';
import type { OwnerSide } from '../../../core/agents/owner-side.js';
import { type BatchJob, jobFolder } from '../job.js';
import { deleteItems } from './items.js';

export const owner: OwnerSide<BatchJob> = {
  describe: ({ spec, report }) => ({
    task_type: spec.task.type,
    model: spec.server.model,
    inputs: spec.inputs.join(', '),
    sandbox: report.noSandbox ? `no. ${report.noSandbox}` : report.sandboxed ? 'yes' : null,
    resumes: spec.resumes ?? null,
    records:
      report.total === undefined
        ? null
        : `${report.processed} answered and ${report.failed} failed, of ${report.total}`,
  }),
  prune(bridge, { id }) {
    deleteItems(bridge, id);
    rmSync(jobFolder(bridge.home, id), { recursive: true, force: true });
  },
};
