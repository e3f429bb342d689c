import { text } from 'node:stream/consumers';
import { BridgeCommand } from '../../cli/command.js';
import { askTopic, showTopic } from '../../cli/phone.js';
import { canAsk } from '../../cli/prompts.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { parseTopic, saveTopic, type Topic } from '../../owner/setup/notices.js';

export default class NotifySet extends BridgeCommand {
  static override summary = 'Choose the ntfy topic that gets your notices.';
  static override description =
    'It makes up a topic or asks for yours, or reads the address from a pipe. The address is a secret, so it is no argument.';

  static override examples = ['bridge notify set', 'bridge notify set < address.txt'];

  /** oclif's own refusal of an argument would repeat the address, and name no way out. */
  static override strict = false;

  async run(): Promise<{ changed: boolean }> {
    const { bridge, argv } = await this.open(NotifySet);
    if (argv.length > 0) {
      const action = `Run \`${ownerCommand(bridge.home, 'notify', 'set')}\` alone and paste it there, or pipe it in.`;
      throw new BridgeError('usage', 'The address is a secret, so it is not taken as an argument.', action);
    }
    const topic = await readTopic();
    const changed = saveTopic(bridge.home, topic);
    showTopic(topic);
    this.show(`Saved as notify.url. To try it: ${ownerCommand(bridge.home, 'notify', 'test')}`);
    return { changed };
  }
}

async function readTopic(): Promise<Topic> {
  if (canAsk()) return askTopic();
  if (!process.stdin.isTTY) return parseTopic(await text(process.stdin));
  throw new BridgeError('usage', 'Questions go to stderr, which is no terminal.', 'Pipe the address in.');
}
