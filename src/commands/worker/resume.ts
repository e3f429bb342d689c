import { requiredArg } from '../../cli/flags.js';
import { batchFlags, chosenServer, WorkerBatchCommand } from '../../cli/worker-batch.js';
import { findByPrefix } from '../../owner/jobs/ids.js';
import { resumeBatch } from '../../toolsets/worker/batch/resume.js';
import { requireResults } from '../../toolsets/worker/job.js';

export default class WorkerResume extends WorkerBatchCommand {
  static override summary = 'Finish a batch that ended early, and try its failed records again.';
  static override description =
    'Starts a new batch that keeps the answers so far, and sends only the other records. Exits 1 unless it completes.';
  static override examples = ['bridge worker resume 4f2a', 'bridge worker resume 4f2a --model qwen3.6-27b --detach'];
  static override args = { id: requiredArg("The batch's id, or a unique start of it.") };
  static override flags = batchFlags;

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(WorkerResume);
    const batch = requireResults(bridge, findByPrefix(bridge, args.id).id);
    return this.follow(bridge, await resumeBatch(bridge, batch, chosenServer(flags)), flags.detach);
  }
}
