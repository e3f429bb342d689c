import { RUN_ARGS } from '../cli/job-args.js';
import { ToolCommand } from '../cli/tool-command.js';
import { findRunId } from '../owner/jobs/ids.js';
import { hermesStatus } from '../toolsets/default/tools/hermes-runs.js';

export default class Status extends ToolCommand {
  static override summary = 'Show where a Hermes run stands.';
  static override examples = ['bridge status run_4f2a', 'bridge status run_4f2a --json'];
  static override args = RUN_ARGS;

  protected readonly tool = hermesStatus;

  override async run(): Promise<object> {
    const { bridge, args } = await this.open(Status);
    return this.mirror(bridge, { run_id: findRunId(bridge, args.run) });
  }
}
