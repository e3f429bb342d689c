// Does what a draft's driver does, without the sandbox: a private home, and a port that leads to the relay's socket.
import { once } from 'node:events';
import { cpSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { prepareTurn } from '../../../../src/core/agents/draft-home.js';
import { noteTrouble, strictReader } from '../../../../src/core/agents/draft-verdict.js';
import { ModelRelay } from '../../../../src/core/jobs/relay/relay.js';
import { scratch } from '../../../support/scratch.js';

export const KEY = 'decoy-0f3a9c1e7b5d2468ace0';

/** Makes `env` this process's whole environment for one test, as it would be the server's and the supervisor's. */
export function becomeOwner(env) {
  const before = { ...process.env };
  const replace = (values) => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, values);
  };
  replace(env);
  onTestFinished(() => replace(before));
}

export async function planFor(agent, program, choice = {}) {
  const { planner } = await agent.planner();
  return JSON.parse(JSON.stringify(await planner.plan(program, choice)));
}

export function newConversation(files = {}) {
  return { home: scratch(), workspace: scratch(files), session: null };
}

/** `strays` holds the first line of each request that the agent meant for another host. None is passed on. */
export async function runTurn(agent, plan, conversation, prompt, options = {}) {
  const { runner } = await agent.runner();
  const socket = join(scratch(), 'relay.sock');
  const report = {};
  const relay = new ModelRelay(runner.route(plan), { ...options, onTurn: (trouble) => noteTrouble(report, trouble) });
  await once(relay.server.listen(socket), 'listening');
  const strays = [];
  const port = await serve((client) => {
    const inner = connect(socket).on('error', () => client.destroy());
    client.pipe(inner).pipe(client);
  });
  const deadEnd = await serve((client) =>
    client.once('data', (data) => {
      strays.push(String(data).split('\r')[0]);
      client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }),
  );
  const { home, workspace, session } = conversation;
  const turn = { home, workspace, session, path: `${process.env.PATH}:/toolchain/bin`, relay: port };
  const { launch, shares } = prepareTurn(runner, plan, home, turn);
  for (const { source, inHome } of shares) cpSync(source, join(home, inHome), { recursive: true });
  const proxies = { HTTPS_PROXY: deadEnd, HTTP_PROXY: deadEnd, NO_PROXY: '127.0.0.1,localhost' };
  const env = { ...launch.env, ...proxies, TMPDIR: scratch(), LANG: 'C.UTF-8' };
  const how = { env, extendEnv: false, cwd: launch.cwd, input: prompt, reject: false, timeout: 100_000 };
  const { stdout, stderr, exitCode } = await execa(launch.file, launch.args, how);
  relay.close();

  const events = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
  const job = { report: { ...report, stderrTail: stderr }, spec: {}, stop: null };
  const { observe, judge } = strictReader(runner);
  const answer = events.map((event) => observe(job, event)).findLast(Boolean);
  conversation.session = job.report.session;
  const steps = events.flatMap((event) => runner.transcribe(event));
  const seen = [JSON.stringify([plan, launch]), stdout, stderr, ...textsBelow(home), ...textsBelow(workspace)].join();
  return {
    ending: judge(job, exitCode ?? -15),
    answer,
    steps,
    launch,
    strays,
    seen,
    relay,
  };
}

async function serve(onClient) {
  const server = createServer((client) => onClient(client.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

function textsBelow(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => readFileSync(path, 'latin1'));
}
