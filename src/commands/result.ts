import { formatFields, formatQuote } from '../cli/format.js';
import { RUN_ARGS } from '../cli/job-args.js';
import { ToolCommand } from '../cli/tool-command.js';
import type { JsonObject } from '../core/base/text/json.js';
import { findRunId } from '../owner/jobs/ids.js';
import { hermesResult } from '../toolsets/default/tools/hermes-runs.js';

export default class Result extends ToolCommand {
  static override summary = "Show the first page of a Hermes run's answer.";
  static override description = 'For a long answer, use `bridge jobs show`.';
  static override examples = ['bridge result run_4f2a', 'bridge result run_4f2a --json'];
  static override args = RUN_ARGS;

  protected readonly tool = hermesResult;

  override async run(): Promise<object> {
    const { bridge, args } = await this.open(Result);
    return this.mirror(bridge, { run_id: findRunId(bridge, args.run) });
  }

  protected override format({ output, note: _note, ...facts }: JsonObject): string {
    return `${formatFields(facts)}\n\n${formatQuote(String(output))}`;
  }
}
