import { BridgeCommand } from '../../cli/command.js';
import { formatTable } from '../../cli/format.js';
import { formatTime } from '../../core/base/text/units.js';
import { type ConnectedClient, listClients } from '../../owner/auth/clients.js';

export default class AuthClients extends BridgeCommand {
  static override summary = 'List the OAuth clients that are signed in, and what each may use.';
  static override examples = ['bridge auth clients'];

  async run(): Promise<{ clients: ConnectedClient[] }> {
    const { bridge } = await this.open(AuthClients);
    const clients = listClients(bridge);
    const rows = clients.map(({ id, name, redirect_host, toolsets, renewed }) => [
      id,
      name,
      redirect_host,
      toolsets.join(', '),
      formatTime(renewed),
    ]);
    const heading = ['ID', 'NAME', 'REDIRECT', 'TOOLSETS', 'LAST TOKEN'];
    this.show(rows.length > 0 ? formatTable([heading, ...rows]) : 'No client is signed in.');
    return { clients };
  }
}
