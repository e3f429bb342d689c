import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { Args, Flags } from '@oclif/core';
import { askLine, requireTerminal } from '../../cli/ask.js';
import { BridgeCommand } from '../../cli/command.js';
import { askKey } from '../../cli/tunnel.js';
import { shellQuote } from '../../core/base/text/terminal.js';
import { clearKey, KEY_VARIABLE, type KeyStatus, keyFile, keyStatus, saveKey } from '../../owner/setup/tunnel/key.js';

export default class TunnelKey extends BridgeCommand {
  static override summary = "Save, check or delete the tunnel's OpenAI runtime key.";
  static override description = '`set` asks for the key, or reads it from a pipe. It is never printed.';
  static override examples = ['bridge tunnel key set', 'bridge tunnel key set < key.txt', 'bridge tunnel key status'];

  static override args = {
    action: Args.option({ options: ['set', 'status', 'clear'] as const })({
      required: true,
      ignoreStdin: true,
      description: 'What to do.',
    }),
  };

  static override flags = { yes: Flags.boolean({ char: 'y', summary: 'Clear it without asking.' }) };

  async run(): Promise<KeyStatus> {
    const { bridge, args, flags } = await this.open(TunnelKey);
    const { home } = bridge;
    if (args.action === 'set') saveKey(home, process.stdin.isTTY ? await askKey() : await text(process.stdin));
    const file = keyFile(home);
    if (args.action === 'clear' && existsSync(file) && (flags.yes || (await confirmRemoval(file)))) {
      clearKey(home);
      this.show(`Deleted ${file}.`);
    }

    const status = keyStatus(home);
    this.show(status.saved ? `A key is saved in ${status.file}.` : 'No key is saved.');
    if (status.file !== file) this.show("That file is hermes-mcp-bridge's, so only you can delete it.");
    if (status.in_environment) this.show(`${KEY_VARIABLE} is set, and comes first in this shell.`);
    if (!status.private) {
      this.show(`Other users can read it. Run: chmod 600 ${shellQuote(status.file)}`);
      process.exitCode = 1;
    }
    return status;
  }
}

async function confirmRemoval(file: string): Promise<boolean> {
  requireTerminal('Add --yes.');
  return (await askLine(`This deletes ${file}. Type REMOVE to confirm: `)) === 'REMOVE';
}
