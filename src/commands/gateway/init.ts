import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { port } from '../../cli/flags.js';
import { brokerService, formatPaired } from '../../cli/gateway.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { Service } from '../../core/os/service/service.js';
import { initBroker, isPaired, type Paired, pairDevice } from '../../toolsets/gateway/broker/init.js';
import { brokerKeyFile } from '../../toolsets/gateway/common/files.js';
import { checkDeviceName } from '../../toolsets/gateway/ledger/devices.js';

export default class GatewayInit extends BridgeCommand {
  static override summary = 'On the server: make the keys and a certificate, and pair the first device.';
  static override description =
    'Without --url the broker listens on loopback only, and devices come through SSH. A second run replaces no key or pairing.';
  static override examples = [
    'bridge gateway init --service',
    'bridge gateway init --url https://server.example:8790 --device desk',
    'bridge gateway init --proxy --url https://hermes.example --database-url postgres:///gateway',
  ];

  static override flags = {
    device: Flags.string({ default: 'laptop', helpValue: 'NAME', summary: 'What to call the device.' }),
    url: Flags.string({
      helpValue: 'URL',
      summary: 'Where devices reach the broker. It then listens on all interfaces.',
    }),
    port: Flags.integer({
      ...port,
      summary: "The port to listen on. Default: the URL's, else 8790.",
    }),
    proxy: Flags.boolean({ dependsOn: ['url'], summary: 'A TLS proxy at --url passes requests to loopback.' }),
    'database-url': Flags.string({ helpValue: 'URL', summary: 'Keep the ledger in this PostgreSQL database.' }),
    service: Flags.boolean({ summary: 'Also install and start the broker as a systemd user service.' }),
  };

  async run(): Promise<Paired | { device: string; pairing: null }> {
    const { bridge, flags } = await this.open(GatewayInit);
    checkDeviceName(flags.device);
    await initBroker(bridge, { ...flags, databaseUrl: flags['database-url'] });
    if (flags.service) {
      const service = new Service(bridge.home, 'broker');
      await service.install(brokerService(bridge));
      await service.control('restart');
    }
    // Pair last: the pairing string is shown only once, and a failure after pairing would lose it.
    const { device } = flags;
    const paired = (await isPaired(bridge, device)) ? undefined : await pairDevice(bridge, device);
    this.show(`Back up ${brokerKeyFile(bridge)}: the ledger cannot be read without it.`);
    this.show(
      flags.service
        ? `The service is started. Check it with: ${ownerCommand(bridge.home, 'gateway', 'doctor')}`
        : `Start the broker: ${ownerCommand(bridge.home, 'gateway', 'broker')}`,
    );
    const another = ownerCommand(bridge.home, 'gateway', 'devices', 'add', 'NAME');
    this.show(paired ? formatPaired(paired) : `${device} is already paired. To pair another device: ${another}`);
    return paired ?? { device, pairing: null };
  }
}
