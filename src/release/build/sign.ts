import { basicEnvironment, type Environment } from '../../core/os/environment.js';
import { terminalPath } from '../../core/os/system.js';
import type { Repository } from '../git/repository.js';
import { runStep } from '../source/steps.js';

/** The variables that gpg needs to find its keys, and that gpg-agent needs to ask for a passphrase or a touch. */
const GPG_VARIABLES = ['GNUPGHOME', 'GPG_TTY', 'DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS'];

/** An armored, detached signature. The program and the default key are the ones that `git tag --sign` uses. */
export async function signWithGpg(repository: Repository, data: string, key?: string): Promise<Buffer> {
  const setting = async (name: string): Promise<string> =>
    (await repository.run(['config', '--get', name])).stdout.toString().trim();
  const signsWithSsh = !['', 'openpgp'].includes(await setting('gpg.format'));
  const user = key ?? (signsWithSsh ? '' : await setting('user.signingkey'));
  const args = ['--no-tty', '--armor', '--detach-sign', ...(user ? ['--local-user', user] : [])];
  const env = { ...terminal(), ...basicEnvironment(GPG_VARIABLES) };
  return runStep('Signing with gpg', (await setting('gpg.program')) || 'gpg', args, { env, input: data });
}

/** gpg runs detached from the terminal, so GPG_TTY must tell gpg-agent where to ask for the passphrase. */
function terminal(): Environment {
  const path = terminalPath();
  return path ? { GPG_TTY: path } : {};
}
