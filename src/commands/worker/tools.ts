import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { createServer } from '../../mcp/server.js';
import { StdioTransport } from '../../mcp/stdio.js';
import { readWorkerJob } from '../../toolsets/worker/job.js';
import { inspectionTools } from '../../toolsets/worker/tools/inspection.js';

export default class WorkerTools extends BridgeCommand {
  static override hidden = true;
  static override summary = "Serve a job's inspection tools over stdio. Its private Hermes starts this.";
  static override examples = ['bridge worker tools local_0123456789abcdef0123456789abcdef'];
  static override args = { id: requiredArg("The job's id.") };

  async run(): Promise<void> {
    const { bridge: owner, args } = await this.open(WorkerTools);
    const job = readWorkerJob(owner, args.id);
    const bridge = job.client === null ? owner : owner.forClient(job.client);
    await createServer({ bridge, tools: inspectionTools(job) }).connect(
      new StdioTransport(process.stdin, process.stdout),
    );
  }
}
