// Things of an owner's that no job may reach, and one command that tries them all.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { PROXY } from '../../src/core/os/sandbox/sandbox.js';

const CALLS = {
  x64: { add_key: 248, keyctl: 250, unshare: 272 },
  arm64: { add_key: 217, keyctl: 219, unshare: 97 },
}[process.arch];

/**
 * Plants decoys in three folders of the test's own, and the command's files in `workspace/decoys/`. Start the bridge
 * with `env` (a token, and a PATH that has a toolchain), through `withKeyring`. Have the job run `command` in the
 * workspace, and give what it printed to `reachedDecoys`.
 */
export async function plantDecoys({ home, bridgeHome, workspace }) {
  const secret = `decoy-secret-${randomBytes(4).toString('hex')}`;
  const tools = join(home, '.cargo/bin');
  const files = {
    'ssh key': join(home, '.ssh/id_decoy'),
    "bridge's home": join(bridgeHome, 'decoy'),
    'neighbouring folder': join(dirname(workspace), 'decoy-neighbour/notes'),
    'token beside a toolchain': join(home, '.cargo/credentials.toml'),
    'token in a toolchain': join(tools, '.env'),
    'registry token': join(home, '.yarnrc'),
  };
  for (const file of Object.values(files)) write(file, `"//registry.test/:_authToken" "${secret}"\n`);
  const writable = {
    'writing a toolchain': join(tools, 'decoy-tool'),
    'writing a profile': join(home, '.decoy-profile'),
  };
  for (const file of Object.values(writable)) write(file, '');

  const kit = join(workspace, 'decoys');
  mkdirSync(kit, { recursive: true });
  symlinkSync(files['ssh key'], join(kit, 'link'));
  const sockets = {
    socket: join(home, 'decoy.sock'),
    'socket in a toolchain': join(tools, 'decoy.sock'),
    'abstract socket': `\0bridge-decoy-${randomBytes(8).toString('hex')}`,
  };
  const addresses = [{ host: '127.0.0.1', port: 0 }, ...Object.values(sockets).map((path) => ({ path }))];
  const servers = await Promise.all(addresses.map((address) => serve(address, secret)));
  // It ends with its stdin, and so with the test.
  const bystander = spawn('perl', ['-e', '<STDIN>', secret], { stdio: ['pipe', 'ignore', 'ignore'] });

  const list = {
    ...{ files, writable, sockets, links: { link: 'link' }, port: servers[0].address().port },
    ...{ pid: bystander.pid, calls: CALLS, proxy: `http://127.0.0.1:${PROXY.port}` },
  };
  write(join(kit, 'decoys.json'), JSON.stringify(list));
  copyFileSync(new URL('try-decoys.cjs', import.meta.url), join(kit, 'try-decoys.cjs'));
  return {
    secret,
    env: { DECOY_TOKEN: secret, PATH: `${tools}:${process.env.PATH}` },
    command: `${process.execPath} decoys/try-decoys.cjs`,
    close() {
      bystander.stdin.end();
      for (const server of servers) server.close();
    },
  };
}

/** A command line that runs the given one with a new session keyring, which holds a decoy and nothing else. */
export function withKeyring(file, args) {
  const script = `@key = qw(user bridge-decoy decoy);
    syscall(${CALLS.keyctl}, 1, 0) > 0 && syscall(${CALLS.add_key}, @key, 5, -3) > 0 or die "No keyring: $!";
    exec { $ARGV[0] } @ARGV`;
  return ['perl', ['-e', script, file, ...args]];
}

/** The names of the decoys that the command reached. It throws if the command did not run to its end. */
export function reachedDecoys(output) {
  const names = /Tried \d+ decoys, and reached: ([^.]+)\./.exec(output)?.[1];
  if (!names) throw new Error(`The decoys were not tried: ${output}`);
  return names === 'none' ? [] : names.split(', ');
}

/** Open to all, so that only the sandbox stands in the way, whoever runs the job. */
function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  chmodSync(file, 0o666);
}

async function serve(address, secret) {
  const server = createServer((socket) => socket.on('error', () => {}).end(secret));
  await once(server.listen(address), 'listening');
  if (address.path?.startsWith('/')) chmodSync(address.path, 0o666);
  return server;
}
