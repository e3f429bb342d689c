import { Args, Flags } from '@oclif/core';
import { BridgeCommand } from '../cli/command.js';
import { printWarning } from '../cli/output.js';
import { askChoice, canAsk } from '../cli/prompts.js';
import { formatSteps, guideTunnel } from '../cli/tunnel.js';
import { BridgeError } from '../core/base/errors.js';
import type { Home } from '../core/base/home.js';
import { formatLaunchLine } from '../core/os/launch-line.js';
import { CLIENT_NAMES, type ClientName, type Target } from '../owner/setup/client.js';
import {
  CLIENTS,
  connectClient,
  disconnectClient,
  entryFor,
  locateClient,
  nextStep,
} from '../owner/setup/clients/connect.js';
import { tunnelLaunch } from '../owner/setup/tunnel/profile.js';
import { runningTunnel } from '../owner/setup/tunnel/running.js';
import { tunnelSteps } from '../owner/setup/tunnel/steps.js';
import { removeTunnel } from '../owner/setup/tunnel/tunnel.js';

type Manner = { print: boolean; remove: boolean };

export default class Connect extends BridgeCommand {
  static override summary = 'Register the bridge with an MCP client.';
  static override description = 'Comments and other servers in its settings are kept, and a backup is made first.';

  static override examples = [
    'bridge connect codex',
    'bridge connect cursor --project',
    'bridge connect claude-desktop --print',
    'bridge connect chatgpt',
  ];

  static override args = {
    client: Args.option({ options: [...CLIENT_NAMES, 'chatgpt'] as const })({
      ignoreStdin: true,
      description: 'The client. Without one, it asks. ChatGPT is reached through a tunnel.',
    }),
  };

  static override flags = {
    project: Flags.boolean({ summary: 'Only for the project in the current folder.' }),
    print: Flags.boolean({ exclusive: ['remove'], summary: 'Print the entry, and change nothing.' }),
    remove: Flags.boolean({ summary: 'Take the entry away.' }),
  };

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(Connect);
    const { home } = bridge;
    const client = args.client ?? (await this.askClient());
    if (client !== 'chatgpt') {
      return this.connectLocal(home, await locateClient(client, flags.project ? process.cwd() : null), flags);
    }
    if (flags.project) throw new BridgeError('usage', 'ChatGPT has no settings for a project.', 'Leave --project out.');
    return this.connectChatGpt(home, flags);
  }

  private askClient(): Promise<ClientName | 'chatgpt'> {
    if (!canAsk() || this.jsonEnabled()) {
      throw new BridgeError('usage', 'No client is named.', `Name one of ${CLIENT_NAMES.join(', ')} or chatgpt.`);
    }
    const titles = CLIENT_NAMES.map((name): [ClientName, string] => [name, CLIENTS[name].title]);
    return askChoice<ClientName | 'chatgpt'>('Which client?', [...titles, ['chatgpt', 'ChatGPT']]);
  }

  private async connectLocal(home: Home, target: Target, { print, remove }: Manner): Promise<object> {
    const client = CLIENTS[target.client];
    if (print) {
      const entry = entryFor(home, target);
      this.show(client.format(entry));
      return { ...target, entry };
    }
    const change = await (remove ? disconnectClient : connectClient)(home, target);
    const where = `${client.title} in ${target.file}`;
    if (remove) {
      const done = `Disconnected ${where}. Restart it to see the change.`;
      this.show(change.changed ? done : `${client.title} was not connected.`);
    } else {
      this.show(`${change.changed ? 'Registered the bridge' : 'The bridge is registered already'} with ${where}.`);
      if (change.changed || target.project) this.show(nextStep(target));
    }
    if (change.backup) this.show(`The file as it was: ${change.backup}`);
    if (!remove && !client.isInstalled(target)) this.show(`${client.title} itself was not found on this machine.`);
    return change;
  }

  private async connectChatGpt(home: Home, { print, remove }: Manner): Promise<object> {
    if (print) {
      const command = formatLaunchLine(tunnelLaunch(home));
      this.show(command);
      printWarning('By default, tunnel-client offers Codex on an open port. `bridge tunnel run` prevents that.');
      return { client: 'chatgpt', command };
    }
    if (remove) await removeTunnel(home);
    else if (canAsk() && !this.jsonEnabled()) await guideTunnel(home);
    const steps = await tunnelSteps(home);
    this.show(remove ? "The tunnel's service and profile are gone. Its key is kept." : formatSteps(steps));
    const running = remove && runningTunnel(home);
    if (running) this.show(`The tunnel still serves calls, as process ${running}, until you stop it.`);
    return { client: 'chatgpt', steps };
  }
}
