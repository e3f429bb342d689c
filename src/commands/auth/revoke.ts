import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { optionalArg } from '../../cli/flags.js';
import { BridgeError } from '../../core/base/errors.js';
import { revokeAllClients, revokeClient } from '../../owner/auth/clients.js';

export default class AuthRevoke extends BridgeCommand {
  static override summary = 'Sign a client out, at once. Its running jobs carry on.';
  static override examples = ['bridge auth revoke https://chatgpt.com/oauth/client.json', 'bridge auth revoke --all'];
  static override args = { id: optionalArg('From `bridge auth clients`.') };
  static override flags = { all: Flags.boolean({ summary: 'Sign out every OAuth client.' }) };

  async run(): Promise<{ revoked: string[] }> {
    const { bridge, args, flags } = await this.open(AuthRevoke);
    if (Boolean(args.id) === Boolean(flags.all)) {
      throw new BridgeError('usage', "Give either a client's id or --all.", 'See `bridge auth clients`.');
    }
    if (args.id) revokeClient(bridge, args.id);
    const revoked = args.id ? [args.id] : revokeAllClients(bridge);
    this.show(revoked.map((id) => `Signed out ${id}.`).join('\n') || 'No client was signed in.');
    const { enabled, id } = bridge.config.auth.preset_client;
    if (enabled && id && revoked.includes(id)) this.show(`${id} can sign in again until you change its secret.`);
    return { revoked };
  }
}
