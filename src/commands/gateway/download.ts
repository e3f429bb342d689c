import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { type Downloaded, downloadArtifact } from '../../toolsets/gateway/client/download.js';

export default class GatewayDownload extends BridgeCommand {
  static override summary = 'On the laptop: save an artifact from the broker.';
  static override examples = ['bridge gateway download ARTIFACT_ID chart.png'];

  static override args = {
    id: requiredArg("From a result's artifacts."),
    file: requiredArg('A file that does not exist yet.'),
  };

  async run(): Promise<Downloaded> {
    const { bridge, args } = await this.open(GatewayDownload);
    const saved = await downloadArtifact(bridge, args.id, args.file);
    this.show(`Saved ${saved.size} bytes to ${saved.file}.`);
    return saved;
  }
}
