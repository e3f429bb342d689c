import { Flags } from '@oclif/core';
import { BridgeCommand } from '../../cli/command.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { type AuthSetup, initAuth } from '../../owner/auth/init.js';

export default class AuthInit extends BridgeCommand {
  static override summary = 'Let remote clients sign in with OAuth, and show the owner password once.';
  static override description = 'Run it again to change the address: the password stays, and clients sign in anew.';
  static override examples = [
    'bridge auth init --issuer https://my-pc.example.ts.net',
    'bridge auth init --issuer http://127.0.0.1:8765',
  ];

  static override flags = {
    issuer: Flags.string({
      required: true,
      helpValue: 'URL',
      summary: 'The address at which clients reach this server: HTTPS, or HTTP on loopback.',
    }),
  };

  async run(): Promise<AuthSetup> {
    const { bridge, flags } = await this.open(AuthInit);
    const setup = initAuth(bridge, flags.issuer);
    this.show(
      setup.password
        ? `Owner password, shown only now:\n\n  ${setup.password}\n\nSave it. You type it each time that you let a client in.`
        : `The owner password is unchanged. If it is lost: ${ownerCommand(bridge.home, 'auth', 'reset-password')}`,
    );
    this.show(`\n1. Start the server, or restart it: ${ownerCommand(bridge.home, 'serve', '--http')}`);
    this.show(`2. Give your client this URL: ${setup.url}`);
    if (setup.issuer.startsWith('https:') && !bridge.config.http.tls_cert) {
      this.show(`\nYour tunnel or proxy must lead from ${setup.issuer} to port ${bridge.config.http.port} here.`);
    }
    return setup;
  }
}
