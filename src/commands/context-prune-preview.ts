import { isAbsolute } from 'node:path';
import { Errors, Flags } from '@oclif/core';
import { BridgeCommand } from '../cli/command.js';
import { printText } from '../cli/output.js';
import { previewPrune } from '../toolsets/default/contexts/prune-preview.js';

export default class ContextPrunePreview extends BridgeCommand {
  static override summary = 'Count the contexts that were closed long ago and never used. Deletes nothing.';
  static override examples = ['bridge context-prune-preview --state-dir ~/.hermes-bridge/state --older-than-days 90'];
  static override flags = {
    'state-dir': Flags.string({ required: true, helpValue: 'DIR', summary: 'Absolute path of a state folder.' }),
    'older-than-days': Flags.integer({
      default: 30,
      min: 30,
      max: 36_500,
      helpValue: 'DAYS',
      summary: 'Closed at least this long ago.',
    }),
    limit: Flags.integer({ default: 100, min: 1, max: 1000, helpValue: 'N', summary: 'Stop counting here.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ContextPrunePreview);
    if (!isAbsolute(flags['state-dir'])) throw new Errors.CLIError('The folder must be absolute.');
    printText(JSON.stringify(previewPrune(flags['state-dir'], flags['older-than-days'], flags.limit)));
  }

  /** As in hermes-mcp-bridge, a failure is one line of JSON on stdout, and never repeats the arguments. */
  protected override async catch(cause: Error): Promise<void> {
    const misused = cause instanceof Errors.CLIError;
    const error = misused ? 'Invalid context preview arguments.' : 'Context preview is unavailable.';
    printText(JSON.stringify({ ok: false, error }));
    process.exitCode = misused ? 2 : 1;
  }

  /** The result is always JSON, and `run` prints it. */
  protected override logJson(): void {}
}
