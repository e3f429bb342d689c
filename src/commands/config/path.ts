import { BridgeCommand } from '../../cli/command.js';

export default class ConfigPath extends BridgeCommand {
  static override summary = 'Print the path of bridge-config.json.';
  static override examples = ['nano "$(bridge config path)"'];

  async run(): Promise<{ file: string }> {
    const { home } = (await this.open(ConfigPath)).bridge;
    this.show(home.configFile);
    return { file: home.configFile };
  }
}
