import { Command, Errors, Flags, type Interfaces } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { BridgeError, toBridgeError } from '../core/base/errors.js';
import { digString } from '../core/base/text/json.js';
import { openBridge } from './open.js';
import { printError, printJson, printText } from './output.js';

/** Gives every command `--home`, `--json` and the same error output. `run` returns what `--json` prints. */
export abstract class BridgeCommand extends Command {
  static override enableJsonFlag = true;

  static override baseFlags = {
    home: Flags.string({
      helpGroup: 'GLOBAL',
      helpValue: 'DIR',
      summary: 'Folder for settings and state. Default: $BRIDGE_HOME, else ~/.hermes-bridge.',
    }),
  };

  /** Parses the command line as `parse` does, and opens the home that it names. */
  protected async open<Own extends object, Base extends object, Args extends object>(
    command: Interfaces.Input<Own, Base, Args>,
  ): Promise<Interfaces.ParserOutput<Own, Base, Args> & { bridge: Bridge }> {
    const parsed = await this.parse(command);
    return { ...parsed, bridge: openBridge(digString(parsed.flags, 'home')) };
  }

  /** Prints the readable form of the result, with control characters escaped. Silent under `--json`. */
  protected show(text: string): void {
    if (!this.jsonEnabled()) printText(text);
  }

  protected override logJson(result: unknown): void {
    printJson(result);
  }

  protected override async catch(cause: Error): Promise<void> {
    if (cause instanceof Errors.ExitError) throw cause;
    const error = cause instanceof Errors.CLIError ? this.toUsageError(cause) : toBridgeError(cause);
    printError(error, this.jsonEnabled());
  }

  private toUsageError(cause: Error): BridgeError {
    const problem = cause.message
      .replace(/\s*See more help with --help/, '')
      // oclif lists missing arguments as a table.
      .replace(/^(\S+) {2,}(.*?)\.?$/gm, '$1 ($2)')
      .replace(/\s+/g, ' ');
    return new BridgeError(
      'usage',
      `${problem.replace(/\.$/, '')}.`,
      `See \`bridge ${this.id?.replaceAll(':', ' ')} --help\`.`,
    );
  }
}
