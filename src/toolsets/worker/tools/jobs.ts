// The tools that serve batches and trusted tasks alike.

import * as z from 'zod';
import { mcpClient } from '../../../core/base/audit/actor.js';
import { cancelJob } from '../../../core/jobs/cancel.js';
import { awaitAttention } from '../../../core/jobs/waiting.js';
import { integer, text, waitSeconds } from '../../declare/arguments.js';
import { readingTool, type Tool, writingTool } from '../../declare/tool.js';
import { isBatch, readWorkerJob } from '../job.js';
import {
  jobFields,
  jobView,
  statusFields,
  statusView,
  summaryFields,
  summaryView,
  trustedFields,
  trustedView,
} from './views.js';

const STOP_SECONDS = 6;

const jobId = text('From submit_local_job, delegate_local_task or delegate_trusted_full_task.');

const status = readingTool({
  name: 'get_local_job_status',
  description:
    'Where a batch or trusted task stands: pending_local_approval, queued, running, completed, failed or cancelled. A batch also has counts and an estimate of the time left.',
  input: z.object({ job_id: jobId, wait_seconds: waitSeconds }),
  output: () => z.union([z.object(statusFields), z.object(jobFields)]),
  async handler({ job_id, wait_seconds }, { bridge, wait }) {
    const job = await awaitAttention(bridge, readWorkerJob(bridge, job_id), wait(wait_seconds));
    return isBatch(job) ? statusView(bridge, job) : jobView(bridge, job);
  },
});

const summary = readingTool({
  name: 'get_local_job_summary',
  description:
    "A batch's status with counts by confidence and category, and the paths of its exports. It holds no records: query_local_results has those. For a trusted task, its result and file changes.",
  input: z.object({
    job_id: jobId,
    wait_seconds: waitSeconds,
    offset: integer(
      [0, Number.MAX_SAFE_INTEGER],
      0,
      "For a trusted task's long result: next_offset of the page before.",
    ),
  }),
  output: () => z.union([z.object(summaryFields), z.object(trustedFields)]),
  async handler({ job_id, wait_seconds, offset }, { bridge, wait }) {
    const job = await awaitAttention(bridge, readWorkerJob(bridge, job_id), wait(wait_seconds));
    return isBatch(job) ? summaryView(bridge, job) : trustedView(bridge, job, offset);
  },
});

const cancel = writingTool({
  name: 'cancel_local_job',
  description:
    'Stops a batch or trusted task, with its model call. Results that are stored stay, and files that were changed stay changed.',
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.object({ job_id: jobId }),
  output: () => z.object(jobFields).pick({ job_id: true, status: true, cancel_requested: true }),
  async handler({ job_id }, { bridge, caller, wait }) {
    const job = await cancelJob(bridge, readWorkerJob(bridge, job_id), mcpClient(caller), wait(STOP_SECONDS));
    const { status, cancel_requested } = jobView(bridge, job);
    return { job_id, status, cancel_requested: cancel_requested || status === 'cancelled' };
  },
});

export const jobTools: Tool[] = [status, summary, cancel];
