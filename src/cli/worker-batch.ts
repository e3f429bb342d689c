import { Flags } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { baseUrl } from '../core/base/config/sections/worker.js';
import { BridgeError } from '../core/base/errors.js';
import { shortId } from '../owner/jobs/ids.js';
import type { BatchJob } from '../toolsets/worker/job.js';
import type { ServerChoice } from '../toolsets/worker/settings.js';
import { endedEarly, summaryView } from '../toolsets/worker/tools/views.js';
import { BridgeCommand } from './command.js';
import { formatFields } from './format.js';
import { printNotice } from './output.js';
import { followBatch } from './worker-progress.js';

export const batchFlags = {
  'base-url': Flags.string({ helpValue: 'URL', summary: 'The model server, in place of worker.base_url.' }),
  model: Flags.string({ helpValue: 'NAME', summary: 'The model, in place of worker.model.' }),
  detach: Flags.boolean({ summary: "Print the batch's id, and do not wait." }),
};

export function chosenServer({ 'base-url': url, model }: { 'base-url'?: string; model?: string }): ServerChoice {
  if (url === undefined || baseUrl.safeParse(url).success) return { url, model };
  const message = '--base-url must be an http or https address without a query or a password.';
  throw new BridgeError('usage', message, "LM Studio's is http://127.0.0.1:1234/v1.");
}

/** `worker run` and `worker resume`, which differ only in how the batch comes about. */
export abstract class WorkerBatchCommand extends BridgeCommand {
  protected async follow(bridge: Bridge, started: BatchJob, detach: boolean): Promise<object> {
    if (detach) {
      this.show(started.id);
      return summaryView(bridge, started);
    }
    const command = (...words: string[]): string => ownerCommand(bridge.home, ...words, shortId(started.id));
    printNotice(`Started. It goes on without this terminal; \`${command('jobs', 'cancel')}\` stops it.`);
    const job = await followBatch(bridge, started);
    const summary = summaryView(bridge, job);
    const { job_id, status, error, total, processed, failed_items, needs_review, conflicts, categories } = summary;
    const pending_items = summary.pending_items || null;
    const counts = { total, processed, failed_items, pending_items, needs_review, conflicts, categories };
    const next = command('worker', endedEarly(job) ? 'resume' : needs_review > 0 ? 'review' : 'results');
    this.show(formatFields({ job_id, status, error, ...counts, csv: summary.result_csv, next }));
    if (status !== 'completed') process.exitCode = 1;
    return summary;
  }
}
