import { BridgeCommand } from '../../cli/command.js';
import { resetPassword } from '../../owner/auth/init.js';

export default class AuthResetPassword extends BridgeCommand {
  static override summary = 'Make a new owner password, show it once, and sign every OAuth client out.';
  static override examples = ['bridge auth reset-password'];

  async run(): Promise<{ password: string; revoked: string[] }> {
    const { bridge } = await this.open(AuthResetPassword);
    const result = resetPassword(bridge);
    this.show(`Owner password, shown only now:\n\n  ${result.password}\n`);
    for (const id of result.revoked) this.show(`Signed out ${id}.`);
    return result;
  }
}
