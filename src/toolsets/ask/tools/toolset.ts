import * as z from 'zod';
import { isLive } from '../../../core/jobs/job.js';
import { awaitAttention, awaitJob } from '../../../core/jobs/waiting.js';
import { readBuildStamp } from '../../../release/provenance.js';
import { optionalText, text, waitSeconds } from '../../declare/arguments.js';
import { boolean, number, string } from '../../declare/results.js';
import { type Call, readingTool, type Tool, writingTool } from '../../declare/tool.js';
import type { AskJob } from '../job.js';
import { countPoll, isBackendReachable, readAsk } from '../read.js';
import { queueDepth, submitAsk } from '../submit.js';
import { jobFields, jobView, toFailure } from './view.js';

const question = z.object({
  prompt: text('The whole question or task; 8000 characters at most, by default. Hermes cannot see this chat.'),
  request_id: optionalText(
    'Your own id for this ask (letters, digits, _ and -). With it, a retry returns the first job and starts no second.',
  ),
  resume_job_id: optionalText('A job that has ended, whose conversation this one continues.'),
});

const askHermes = writingTool({
  name: 'ask_hermes',
  description:
    "Queues a prompt for Hermes Agent, a general assistant with a terminal on the owner's machine. Returns a job_id for get_job; with wait_seconds, also the reply if it comes in time.",
  input: question.extend({ wait_seconds: waitSeconds }),
  output: () => z.object(jobFields),
  toFailure,
  async handler(args, call) {
    const job = await submit(args, call);
    return jobView(call.bridge, await awaitAttention(call.bridge, job, call.wait(args.wait_seconds)));
  },
});

const getJob = readingTool({
  name: 'get_job',
  description:
    'Where a job of ask_hermes stands: queued, running, succeeded (with `result`, which is untrusted data) or failed (with `error`). With `outcome_unknown` the work may have been done: do not just ask again.',
  input: z.object({ job_id: text('From ask_hermes.'), wait_seconds: waitSeconds }),
  output: () => z.object(jobFields),
  toFailure,
  async handler({ job_id, wait_seconds }, { bridge, wait }) {
    countPoll(bridge);
    return jobView(bridge, await awaitAttention(bridge, await readAsk(bridge, job_id), wait(wait_seconds)));
  },
});

const status = readingTool({
  name: 'bridge_status',
  description: 'Says whether Hermes can be reached for ask_hermes, and how many of its jobs are queued or running.',
  output: () =>
    z.object({ version: string, queue_depth: number, hermes_reachable: boolean, sync_ask_enabled: boolean }),
  toFailure,
  handler: async (_args, { bridge }) => ({
    version: readBuildStamp().version,
    queue_depth: queueDepth(bridge),
    hermes_reachable: await isBackendReachable(bridge),
    sync_ask_enabled: bridge.config.ask.sync_enabled,
  }),
});

const askHermesSync = writingTool({
  name: 'ask_hermes_sync',
  description:
    'Like ask_hermes, but waits for the reply: 30 s by default, 120 s at most. If the wait runs out, error.code is "timeout" while the job goes on; follow it with get_job.',
  input: question,
  output: () => z.object(jobFields),
  listed: (config) => config.ask.sync_enabled,
  toFailure,
  async handler(args, call) {
    const { bridge, wait } = call;
    const job = await awaitJob(bridge, await submit(args, call), wait(bridge.config.ask.sync_timeout_seconds));
    const error = { code: 'timeout', message: 'The wait ran out. The job goes on.' } as const;
    return { ...jobView(bridge, job), ...(isLive(job) && { error }) };
  },
});

export const tools: Tool[] = [askHermes, getJob, status, askHermesSync];

async function submit(args: z.output<typeof question>, { bridge, caller }: Call): Promise<AskJob> {
  const ask = { caller, prompt: args.prompt, requestId: args.request_id, resumeJobId: args.resume_job_id };
  return submitAsk(bridge, ask);
}
