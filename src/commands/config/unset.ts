import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { type SettingChange, unsetSetting } from '../../owner/setup/settings.js';

export default class ConfigUnset extends BridgeCommand {
  static override summary = 'Remove a key from the file, so that its default applies.';
  static override examples = ['bridge config unset api_url'];

  static override args = { key: requiredArg('A key, with dots between its parts.') };

  async run(): Promise<SettingChange> {
    const { bridge, args } = await this.open(ConfigUnset);
    const change = unsetSetting(bridge.home, args.key);
    this.show(change.changed ? `Removed ${change.key}.` : `${change.key} is not in the file.`);
    return change;
  }
}
