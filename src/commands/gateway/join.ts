import { text } from 'node:stream/consumers';
import { Flags } from '@oclif/core';
import { askLine } from '../../cli/ask.js';
import { BridgeCommand } from '../../cli/command.js';
import { optionalArg } from '../../cli/flags.js';
import { formatFields } from '../../cli/format.js';
import { describePolicy } from '../../toolsets/gateway/client/checks.js';
import { type Joined, joinBroker } from '../../toolsets/gateway/client/join.js';

export default class GatewayJoin extends BridgeCommand {
  static override summary = 'On the laptop: pin the broker, check the link and switch on the gateway tools.';
  static override examples = ['bridge gateway join --ssh me@server', 'bridge gateway join < pairing.txt'];

  static override args = {
    pairing: optionalArg(
      "The pairing string. Left out, it is read from stdin, which keeps it out of the shell's history.",
    ),
  };

  static override flags = {
    ssh: Flags.string({ helpValue: 'HOST', summary: 'Go through SSH to this host, alias or user@host.' }),
    url: Flags.string({ helpValue: 'URL', summary: "The broker's address, in place of the one in the string." }),
    'ca-file': Flags.string({ helpValue: 'FILE', summary: "The private authority that signed a proxy's certificate." }),
  };

  async run(): Promise<Joined> {
    const { bridge, args, flags } = await this.open(GatewayJoin);
    const pairing = args.pairing ?? (await (process.stdin.isTTY ? askLine('Pairing string: ') : text(process.stdin)));
    const joined = await joinBroker(bridge, pairing ?? '', { ...flags, caFile: flags['ca-file'] });
    const { policy, ...link } = joined;
    this.show(formatFields({ ...link, hermes: describePolicy(policy).detail }));
    this.show('The link works. Restart your MCP client to get the gateway tools.');
    return joined;
  }
}
