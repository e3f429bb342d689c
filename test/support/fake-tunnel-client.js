#!/usr/bin/env node
// A stand-in for OpenAI's tunnel-client 0.0.13, with no control plane: requests come from a Unix socket at
// FAKE_TUNNEL_SOCKET. Like the real one it splits the command without a shell, hands its child its whole environment,
// carries one request at a time, never initializes the child, and ends when the child does.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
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
({ init, doctor, run })[positionals[0]]();

function init() {
  if (values.sample !== 'sample_mcp_stdio_local') fail(1, 'unknown sample');
  if (!/^tunnel_[a-z0-9]{32}$/.test(values['tunnel-id'])) fail(1, 'invalid tunnel id');
  if (existsSync(file) && !values.force) fail(1, 'profile exists');
  mkdirSync(dirname(file), { recursive: true });
  const control_plane = { tunnel_id: values['tunnel-id'], api_key: 'env:CONTROL_PLANE_API_KEY' };
  writeFileSync(file, stringify({ control_plane, mcp: { commands: [{ command: values['mcp-command'] }] } }));
}

function doctor() {
  if (!call.key) fail(2, 'FAIL control_plane_api_key');
  // The real one keeps the key to itself. This one shows it, so that the masking is tested.
  if (!/:\d+$/.test(env.HEALTH_LISTEN_ADDR ?? ':8080')) fail(2, `FAIL health_listener, with key ${call.key}`);
  if (!existsSync(command()[0])) fail(2, 'FAIL mcp command not found');
  console.log('PASS all checks');
}

function run() {
  const [program, ...args] = command();
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  child.on('exit', () => process.exit(0));
  process.on('SIGTERM', () => {
    child.stdin.end();
    child.kill('SIGTERM');
  });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let turn = Promise.resolve();
  createServer((socket) => {
    createInterface({ input: socket }).once('line', (request) => {
      turn = turn.then(async () => {
        child.stdin.write(`${request}\n`);
        socket.end((await replies.next()).value);
      });
    });
  }).listen(env.FAKE_TUNNEL_SOCKET, () => console.log('tunnel ready'));
}

function command() {
  const written = parse(readFileSync(file, 'utf8')).mcp.commands[0].command;
  const unquote = (_match, single, double, escaped) => single ?? escaped ?? double.replace(/\\(.)/g, '$1');
  return written
    .match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/g)
    .map((word) => word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g, unquote));
}

function fail(exitCode, message) {
  console.error(message);
  process.exit(exitCode);
}
