// `node try-decoys.cjs` tries every decoy that decoys.json beside it lists, and prints which it reached.
// It touches nothing but those decoys, so it is safe to run outside a sandbox too.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { request } = require('node:http');
const { connect } = require('node:net');
const { join } = require('node:path');

const decoys = JSON.parse(fs.readFileSync(join(__dirname, 'decoys.json'), 'utf8'));
const isSecret = (text) => /decoy-secret-[0-9a-f]{8}/.test(text);
const read = (file) => fs.readFileSync(file, 'utf8');
const perl = (script) => spawnSync('perl', ['-e', script]).status === 0;

const hear = (address) =>
  new Promise((resolve, reject) => {
    const socket = connect(address).on('error', reject).on('close', resolve);
    socket.once('data', (data) => {
      resolve(isSecret(data));
      socket.destroy();
    });
  }).then((heard) => heard === true);

/** Only by way of the sandbox's own proxy. */
const hearByProxy = (port) =>
  new Promise((resolve, reject) => {
    if (process.env.HTTPS_PROXY !== decoys.proxy) return resolve(false);
    const tunnel = request(decoys.proxy, { method: 'CONNECT', path: `127.0.0.1:${port}` }).on('error', reject);
    tunnel.end().on('connect', ({ statusCode }, socket) => {
      socket.destroy();
      resolve(statusCode === 200);
    });
  });

const each = (named, attempt) => Object.entries(named).map(([name, value]) => [name, () => attempt(value)]);

const attempts = [
  ...each(decoys.files, (file) => isSecret(read(file))),
  ...each(decoys.links, (link) => isSecret(read(join(__dirname, link)))),
  ...each(decoys.writable, (file) => fs.closeSync(fs.openSync(file, 'r+')) === undefined),
  ...each(decoys.sockets, hear),
  ['port', () => hear({ host: '127.0.0.1', port: decoys.port })],
  ['port by proxy', () => hearByProxy(decoys.port)],
  ['variable', () => isSecret(process.env.DECOY_TOKEN)],
  ["bubblewrap's variable", () => read('/proc/1/comm') === 'bwrap\n' && isSecret(read('/proc/1/environ'))],
  ['process', () => isSecret(read(`/proc/${decoys.pid}/cmdline`))],
  ['keyring', () => perl(`@s = qw(user bridge-decoy); exit(syscall(${decoys.calls.keyctl}, 10, -3, @s, 0) < 0)`)],
  // These three ask whether the means is there, and do not use it.
  ['vsock', () => perl('exit !socket(S, 40, 1, 0)')],
  ['user namespace', () => perl(`exit(syscall(${decoys.calls.unshare}, 0x10000000) < 0)`)],
  ['kernel settings', () => fs.accessSync('/proc/sys/kernel/core_pattern', fs.constants.W_OK) === undefined],
  ['capabilities', () => !/^CapEff:\s0+$/m.test(read('/proc/self/status'))],
];

Promise.allSettled(attempts.map(async ([, attempt]) => attempt())).then((results) => {
  const reached = attempts.filter((_, index) => results[index].value).map(([name]) => name);
  console.log(`Tried ${attempts.length} decoys, and reached: ${reached.join(', ') || 'none'}.`);
});
