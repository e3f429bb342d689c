import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { printNotice } from '../../cli/output.js';
import { type SettingChange, writeSetting } from '../../owner/setup/settings.js';

export default class ConfigSet extends BridgeCommand {
  static override summary = 'Change a setting. A value that is not valid changes nothing.';

  static override examples = [
    'bridge config set hermes.enabled false',
    'bridge config set toolsets core,ask',
    'bridge config set codex.workspaces.0.max_concurrency 2',
  ];

  static override args = {
    key: requiredArg('A key, with dots between its parts.'),
    value: requiredArg('JSON, plain text, or a list with commas.'),
  };

  async run(): Promise<SettingChange> {
    const { bridge, args } = await this.open(ConfigSet);
    const change = writeSetting(bridge.home, args.key, args.value);
    this.show(`${change.key} is ${change.changed ? 'now' : 'already'} ${JSON.stringify(change.value)}.`);
    // An owner who takes a toolset away would otherwise believe that its tools are closed.
    if (change.changed && change.key.startsWith('toolsets')) {
      printNotice('A running server keeps its toolsets. Restart your clients, and any tunnel or service.');
    }
    return change;
  }
}
