#!/usr/bin/env node
// A stand-in for OpenAI's tunnel-client 0.0.13, with no control plane: requests come from a Unix socket at
// FAKE_TUNNEL_SOCKET. It has these habits of the real one:
// - A variable outranks the profile, even an empty one.
// - `doctor` and `run` both bind the admin page's address. `run` also starts Codex's app-server.
// - The command is split without a shell, and gets the whole environment and one request at a time.
// - It exits 0 when the command ends or sends a reply without an id. It does not notice its parent's death.
// With FAKE_TUNNEL_LATER set it refuses legacy calls until it has seen `initialize`, as versions after 0.0.14 do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { parse, stringify } from 'yaml';

const text = { type: 'string' };
const flag = { type: 'boolean' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sample: text, profile: text, 'tunnel-id': text, 'mcp-command': text, force: flag, explain: flag },
});
const { env } = process;
const folder =
  env.TUNNEL_CLIENT_PROFILE_DIR ?? join(env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'tunnel-client');
const file = join(folder, `${values.profile}.yaml`);

const call = {
  args: process.argv.slice(2),
  pid: process.pid,
  key: env.CONTROL_PLANE_API_KEY,
  notifies: env.MCP_STDIO_SEND_INITIALIZED_NOTIFICATION,
};
appendFileSync(join(homedir(), 'tunnel-client-calls'), `${JSON.stringify(call)}\n`);
await { init, doctor, run }[positionals[0]]();

function init() {
  if (values.sample !== 'sample_mcp_stdio_local') fail(1, 'unknown sample');
  if (!/^tunnel_[a-z0-9]{32}$/.test(values['tunnel-id'])) fail(1, 'invalid tunnel id');
  if (existsSync(file) && !values.force) fail(1, 'profile exists');
  mkdirSync(dirname(file), { recursive: true });
  const profile = {
    control_plane: { tunnel_id: values['tunnel-id'], api_key: 'env:CONTROL_PLANE_API_KEY' },
    // The real one writes port 8080, which a test must leave alone.
    health: { listen_addr: `127.0.0.1:${env.FAKE_TUNNEL_PORT ?? 0}` },
    mcp: { commands: [{ channel: 'main', command: values['mcp-command'] }] },
  };
  writeFileSync(file, stringify(profile, { lineWidth: 0 }));
}

async function doctor() {
  const { command, admin } = settings(2);
  if (!existsSync(command[0])) fail(2, 'FAIL mcp_command_executable');
  (await listen(admin, 2)).close();
  console.log(`RESULT ok\nNEXT   tunnel-client run --profile ${values.profile}`);
}

async function run() {
  const { id, command, admin } = settings(1);
  for (const stale of [admin.path, env.FAKE_TUNNEL_SOCKET]) if (stale) rmSync(stale, { force: true });
  const page = await listen(admin, 1);
  startCodex();
  const child = spawn(command[0], command.slice(1), { stdio: ['pipe', 'pipe', 'inherit'] });
  child.on('exit', () => process.exit(0));
  const stop = () => {
    child.stdin.end();
    child.kill('SIGTERM');
  };
  process.on('SIGTERM', stop);

  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let initialized = !env.FAKE_TUNNEL_LATER;
  const forward = async (line) => {
    const request = JSON.parse(line);
    initialized ||= request.method === 'initialize';
    if (!initialized && !request.params?._meta?.['io.modelcontextprotocol/protocolVersion']) {
      return JSON.stringify({ id: request.id, error: { code: -32002, message: 'mcp_initialization_required' } });
    }
    child.stdin.write(`${line}\n`);
    const { value } = await replies.next();
    if (value && (JSON.parse(value).id ?? null) === null) stop();
    return value;
  };
  let turn = Promise.resolve();
  createServer((socket) => {
    createInterface({ input: socket }).once('line', (line) => {
      turn = turn.then(async () => socket.end(await forward(line)));
    });
  }).listen(env.FAKE_TUNNEL_SOCKET, () => {
    const harpoon = env.HARPOON_TARGETS;
    writeFileSync(join(homedir(), 'tunnel-client-ready'), JSON.stringify({ id, admin: page.address(), harpoon }));
  });
}

function startCodex() {
  const line = env.TUNNEL_CLIENT_CODEX_APP_SERVER_COMMAND;
  const args = (env.TUNNEL_CLIENT_CODEX_APP_SERVER_ARGS || 'app-server').split(' ');
  const [program, ...rest] = line ? ['sh', '-c', line] : [env.TUNNEL_CLIENT_CODEX_APP_SERVER_CMD || 'codex', ...args];
  spawn(program, rest, { stdio: 'ignore' }).on('error', () => {});
}

function settings(exitCode) {
  const { control_plane, health, mcp } = parse(readFileSync(file, 'utf8'));
  if (!/^[\w-]+$/.test(call.key ?? '')) fail(exitCode, 'FAIL control plane API key is malformed');
  if (env.MCP_SERVER_URL) fail(exitCode, 'FAIL duplicate channel "main"');
  // The real one keeps the key to itself. This one shows it, so that the masking is tested.
  if (env.LOG_LEVEL === 'loud') fail(exitCode, `FAIL config_validation, with key ${call.key}`);
  const path = env.HEALTH_UNIX_SOCKET ?? health.unix_socket;
  const [host, port] = (env.HEALTH_LISTEN_ADDR ?? health.listen_addr).split(':');
  return {
    id: env.CONTROL_PLANE_TUNNEL_ID ?? control_plane.tunnel_id,
    command: split(env.MCP_COMMAND ?? mcp.commands[0].command),
    admin: path ? { path } : { host, port: Number(port) },
  };
}

async function listen(address, exitCode) {
  // Node would cut the path short, where Go refuses it.
  if (Buffer.byteLength(address.path ?? '') > 107) fail(exitCode, 'FAIL health_listener: invalid argument');
  const server = createServer((socket) => socket.end()).listen(address);
  await once(server, 'listening').catch(({ code }) => fail(exitCode, `FAIL health_listener: ${code}`));
  return server;
}

function split(command) {
  const unquote = (_match, single, double, escaped) => single ?? escaped ?? double.replace(/\\(.)/g, '$1');
  return command
    .match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/g)
    .map((word) => word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g, unquote));
}

function fail(exitCode, message) {
  console.error(message);
  process.exit(exitCode);
}
