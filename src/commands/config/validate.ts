import { BridgeCommand } from '../../cli/command.js';

export default class ConfigValidate extends BridgeCommand {
  static override summary = 'Check bridge-config.json, and list the keys that it ignores.';
  static override examples = ['bridge config validate'];

  async run(): Promise<{ ok: true; file: string; warnings: string[] }> {
    const { home, configWarnings: warnings } = (await this.open(ConfigValidate)).bridge;
    this.show(warnings.length > 0 ? warnings.join('\n') : `${home.configFile} is valid.`);
    return { ok: true, file: home.configFile, warnings };
  }
}
