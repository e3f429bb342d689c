// The built product as a client meets it: a home of its own, and a real MCP client on `bridge serve`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { runOnTerminal } from './pty.js';

export const LAUNCHER = fileURLToPath(new URL('../../bin/run.js', import.meta.url));

/** Writes `config` to a bridge home under `folder`, and returns the home. */
export function writeHome(folder, config = {}) {
  const home = join(folder, 'bridge-home');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(join(home, 'bridge-config.json'), JSON.stringify({ schema_version: 1, ...config }), { mode: 0o600 });
  return home;
}

/** Starts `serve`. Its HOME is an empty folder unless `env` names one, so nothing of the real user's can reach it. */
export async function connect(home, { env = {}, args = [], launcher = LAUNCHER, stderr = 'inherit', via = [] } = {}) {
  const [command, ...words] = [...via, process.execPath, launcher, 'serve', '--home', home, ...args];
  const transport = new StdioClientTransport({
    command,
    args: words,
    env: isolated(home, env),
    stderr,
  });
  const client = new Client({ name: 'test client', version: '1' });
  await client.connect(transport);
  const { pid } = transport;
  const closed = new Promise((resolve) => {
    client.onclose = resolve;
  });
  return {
    ...toolCalls(client),
    client,
    pid,
    closed,
    close: () => client.close(),
    async kill() {
      process.kill(pid, 'SIGKILL');
      await closed;
    },
  };
}

/** `call` gives a result and throws on a failure. `refusal` gives the failure's `error` and throws on a result. */
export function toolCalls(client) {
  const reply = (name, args = {}, _meta = undefined) =>
    client.callTool({ name, arguments: args, _meta }, undefined, { timeout: 150_000 });
  return {
    reply,
    async call(name, args, meta) {
      const { isError, content, structuredContent } = await reply(name, args, meta);
      if (isError) throw new Error(content[0].text);
      return structuredContent;
    },
    async refusal(name, args, meta) {
      const { isError, content, structuredContent } = await reply(name, args, meta);
      if (!isError) throw new Error(`${name} was not refused: ${content[0].text}`);
      return structuredContent.error;
    },
  };
}

/** Runs a command that asks for a word, such as `codex-approve`, on a terminal, and types `word`. */
export async function confirmOnTerminal(home, args, word, env = {}) {
  const terminal = runOnTerminal(process.execPath, [LAUNCHER, ...args, '--home', home], { env: isolated(home, env) });
  await terminal.waitFor('to confirm');
  terminal.type(`${word}\r`);
  const exit = await terminal.exited;
  return { exit, output: terminal.output() };
}

export function auditEvents(home) {
  const lines = readFileSync(join(home, 'state/audit.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

function isolated(home, env) {
  const HOME = env.HOME ?? join(home, '../no-user');
  mkdirSync(HOME, { recursive: true });
  return { PATH: process.env.PATH, ...env, HOME };
}
