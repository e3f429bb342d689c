// An OpenSSH server of the test's own on loopback, and client settings that know nothing else.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort } from './loopback.js';

const SSHD = '/usr/sbin/sshd';

export const sshdMissing = existsSync(SSHD) ? lockedAccount() : 'install openssh-server';

/** sshd logs in the user who runs the tests, unless it sees the account as locked, as it may see `nobody`. */
function lockedAccount() {
  const { username } = userInfo();
  const { stdout } = spawnSync('getent', ['shadow', username], { encoding: 'utf8' });
  return stdout?.startsWith(`${username}:!`) ? `run as another user, since sshd sees ${username} as locked` : undefined;
}

/** It forwards to `targetPort` on loopback, and does nothing else. `configFile` has the alias `server`. */
export async function startSshd(folder, targetPort) {
  const file = (name) => join(folder, name);
  const save = (name, lines) => writeFileSync(file(name), `${lines.join('\n')}\n`, { mode: 0o600 });
  for (const name of ['host_key', 'user_key']) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', file(name)]);
  }
  const port = await freePort();
  save('known_hosts', [`[127.0.0.1]:${port} ${readFileSync(file('host_key.pub'), 'utf8').trim()}`]);
  // The default key exchange is post-quantum, and costs a tenth of a second each time.
  const quick = 'KexAlgorithms curve25519-sha256';
  save('sshd_config', [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${file('host_key')}`, 'PidFile none', quick],
    ...[`AuthorizedKeysFile ${file('user_key.pub')}`, 'StrictModes no', 'AuthenticationMethods publickey'],
    ...['UsePAM no', 'UseDNS no', 'MaxSessions 0', 'AllowTcpForwarding local', `PermitOpen 127.0.0.1:${targetPort}`],
  ]);
  save('ssh_config', [
    ...['Host *', 'HostName 127.0.0.1', `Port ${port}`, `User ${userInfo().username}`, quick],
    ...[`IdentityFile ${file('user_key')}`, 'IdentitiesOnly yes', 'IdentityAgent none'],
    ...[`UserKnownHostsFile ${file('known_hosts')}`, 'GlobalKnownHostsFile /dev/null'],
  ]);
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });

  const server = spawn(SSHD, ['-D', '-e', '-f', file('sshd_config')], { stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);
  let log = '';
  await new Promise((resolve, reject) => {
    server.stderr.on('data', (text) => {
      log += text;
      if (log.includes('Server listening')) resolve();
    });
    exited.then(() => reject(new Error(`sshd did not start:\n${log}`)));
  });
  return {
    configFile: file('ssh_config'),
    knownHosts: file('known_hosts'),
    log: () => log,
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
    },
  };
}
