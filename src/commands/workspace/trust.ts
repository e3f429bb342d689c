import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { type TrustedFolder, trustFolder } from '../../owner/setup/trust-folder.js';

export default class WorkspaceTrust extends BridgeCommand {
  static override summary = 'Run programs again from a folder in which jobs could once write.';
  static override description =
    'The bridge runs no program from such a folder, since a job could have left it there. Check the folder first. The trust ends when a job or a client is next allowed to write there.';
  static override examples = ['bridge workspace trust ~/code/tools'];

  static override args = { folder: requiredArg('The folder that you have checked.') };

  async run(): Promise<TrustedFolder> {
    const { bridge, args } = await this.open(WorkspaceTrust);
    const result = trustFolder(bridge, args.folder);
    const { path, changed } = result;
    this.show(changed ? `Trusted ${path}.` : `Nothing in ${path} is on record as written, so nothing changed.`);
    return result;
  }
}
