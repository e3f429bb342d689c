import { BridgeCommand } from '../../cli/command.js';
import { optionalArg } from '../../cli/flags.js';
import { readSetting } from '../../owner/setup/settings.js';

export default class ConfigGet extends BridgeCommand {
  static override summary = 'Print a setting, or all of them, with defaults filled in.';
  static override examples = ['bridge config get', 'bridge config get codex.max_runtime_seconds'];
  static override args = { key: optionalArg('A key, with dots between its parts.') };

  async run(): Promise<{ key: string | null; value: unknown }> {
    const { bridge, args } = await this.open(ConfigGet);
    const value = readSetting(bridge, args.key);
    this.show(typeof value === 'string' ? value : JSON.stringify(value, null, 2));
    return { key: args.key ?? null, value };
  }
}
