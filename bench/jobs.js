// What the job engine costs, through `serve` and a real MCP client.
// - Hearing of the end: a fake agent's last command prints the time, and the waiting caller subtracts it from its own.
//   That includes the agent's exit. The peer column holds the target.
// - A short job: real Codex answers one prompt from the scripted model, in turns with bare `codex exec`, with
//   the npm package codex-mcp-server, and with a bridge that hides no files from Codex, as that package hides none.
// - Memory: the supervisor's peak resident size, read until it exits, beside the same figure of an idle `node`.
// - Reading: calls on a job with a 50 MB log, in turns with the same calls on one whose log fills a single page.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import Sqlite from 'better-sqlite3';
import { execa } from 'execa';
import { installedAgent, makeFolder } from '../test/support/agent-files.js';
import { confirmOnTerminal, connect, writeHome } from '../test/support/bridge.js';
import { CODEX, writeCodexConfig } from '../test/support/codex.js';
import { startScriptedModel } from '../test/support/scripted-model.js';
import { idleNodeMb, inScratch, median, memoryMb, sideBySide, timeMs } from './support/measure.js';

const FAKE_CODEX = fileURLToPath(new URL('../test/support/fake-codex.js', import.meta.url));
const MEGABYTE = 1_000_000;
const HEARD_WITHIN_MS = 50;
const PAGE_CHARS = 12_000;

export default async function jobs() {
  return [
    await withBridge({ binary: FAKE_CODEX }, hearing),
    ...(await shortJob()),
    ...(await withBridge({ binary: FAKE_CODEX }, memory)),
    ...(await withBridge({ binary: FAKE_CODEX }, reading)),
  ];
}

function withBridge(codex, measure, envIn = () => ({})) {
  return inScratch(async (folder) => {
    const workspace = makeFolder(folder, 'workspace');
    const home = writeHome(folder, { codex: { ...codex, allowed_workspaces: [workspace] } });
    const env = envIn(folder);
    const client = await connect(home, { env });
    const submit = (prompt, args) => client.call('codex_submit_task', { prompt, workspace, ...args });
    async function complete(prompt) {
      const job = await submit(prompt, { wait_seconds: 60 });
      if (job.status !== 'completed') throw new Error(`A job is ${job.status}. ${job.cause}`);
      return job;
    }
    try {
      return await measure({ folder, workspace, home, env, client, submit, complete });
    } finally {
      await client.close();
    }
  });
}

async function hearing({ client, complete }) {
  async function ours(round) {
    // The pause varies, so that the end falls anywhere between two of the supervisor's looks.
    const { job_id } = await complete(`RUN:sleep 0.${110 + 7 * round}; date +ended:%s%3N`);
    const heard = Date.now();
    const { output } = await client.call('codex_task_result', { job_id });
    return heard - Number(output.match(/ended:(\d+)/)[1]);
  }
  const samples = await sideBySide(15, { ours });
  const name = "A waiting caller hears of a job's end, beside the target";
  return { name, ours: median(samples.ours), peer: HEARD_WITHIN_MS, unit: 'ms', limit: 1 };
}

async function shortJob() {
  const model = await startScriptedModel();
  const withCodex = (settings, work) =>
    withBridge({ binary: CODEX, ...settings }, work, (folder) => writeCodexConfig(folder, model.url));
  async function measure({ workspace, env, complete }, hidingNothing) {
    const args = ['exec', '--json', '--skip-git-repo-check', '--sandbox', 'read-only', '-C', workspace, '-'];
    const rival = await connectRival(workspace, env);
    const samples = await sideBySide(21, {
      ours: () => timeMs(() => complete('SAY:hello')),
      hidingNothing: () => timeMs(() => hidingNothing.complete('SAY:hello')),
      rival: () => timeMs(() => rival.say('hello')),
      bare: () => timeMs(() => execa(CODEX, args, { env, extendEnv: false, input: 'SAY:hello' })),
    }).finally(rival.close);
    const row = (name, times) => ({ name, ours: median(times), peer: median(samples.bare), unit: 'ms' });
    return [
      { ...row('A short real Codex job, beside bare `codex exec`', samples.ours), limit: 1.5 },
      row('The same with `codex.hide_protected_paths` off', samples.hidingNothing),
      row('The same through codex-mcp-server', samples.rival),
    ];
  }
  const measureBeside = (usual) => withCodex({ hide_protected_paths: false }, (other) => measure(usual, other));
  return withCodex({}, measureBeside).finally(model.close);
}

/** codex-mcp-server runs the `codex` on its PATH as its own child, and replies with the output. */
async function connectRival(workingDirectory, env) {
  const client = new Client({ name: 'benchmark', version: '1' });
  const PATH = `${installedAgent('node_modules/.bin')}:${env.PATH}`;
  await client.connect(
    new StdioClientTransport({ command: 'codex-mcp-server', env: { ...env, PATH }, stderr: 'ignore' }),
  );
  return {
    async say(word) {
      const args = { prompt: `SAY:${word}`, model: 'scripted', sandbox: 'read-only', workingDirectory };
      const [{ text }] = (await client.callTool({ name: 'codex', arguments: args })).content;
      if (text.trim() !== word) throw new Error(`codex-mcp-server replied: ${text}`);
    },
    close: () => client.close(),
  };
}

async function memory(bridge) {
  const peer = idleNodeMb();
  const row = (what, ours) => ({ name: `Supervisor's peak with ${what}, beside idle node`, ours, peer, unit: 'MB' });
  const rows = [
    row('a short answer', await peakMb(bridge, 'SAY:hello')),
    row('200 MB of output', await peakMb(bridge, `FLOOD:${200 * MEGABYTE}`)),
    row('a 50 MB line', await peakMb(bridge, `BIG:${50 * MEGABYTE}`)),
    row('twenty 1 MB answers', await peakMb(bridge, `BIG:${MEGABYTE}\n`.repeat(20))),
  ];
  for (let n = 0; n < 1000; n++) writeFileSync(join(bridge.workspace, `${n}.txt`), `line of file ${n}\n`.repeat(100));
  const edits = 'RUN:for n in 0 1 2 3 4 5 6 7 8 9; do echo more >> $n.txt; done';
  rows.push(row('ten edits among 1,000 files', await peakMb(bridge, edits, 'workspace-write')));
  const both = `${edits}\n${`BIG:${MEGABYTE}\n`.repeat(20)}`;
  rows.push(row('those edits and answers', await peakMb(bridge, both, 'workspace-write')));
  return rows.map((measured) => ({ ...measured, limit: 1.5 }));
}

async function peakMb({ folder, home, client, submit }, script, mode = 'read-only') {
  const gate = join(folder, crypto.randomUUID());
  const { job_id } = await submit(`HOLD:${gate}\n${script}`, { mode });
  if (mode !== 'read-only') await confirmOnTerminal(home, ['codex-approve', job_id], 'APPROVE');
  const database = new Sqlite(join(home, 'state/bridge.sqlite3'), { readonly: true });
  const pid = Number.parseInt(database.prepare('SELECT supervisor FROM jobs WHERE id = ?').pluck().get(job_id), 10);
  database.close();
  let peak = memoryMb(pid, 'VmHWM');
  mkdirSync(gate);
  try {
    for (; ; await delay(2)) peak = memoryMb(pid, 'VmHWM');
  } catch {
    // The supervisor has exited.
  }
  const { status } = await client.call('codex_task_status', { job_id });
  if (status !== 'completed') throw new Error(`A job is ${status}.`);
  return peak;
}

async function reading({ client, complete }) {
  const small = await complete(`PRINT:${'x'.repeat(PAGE_CHARS)}\nSAY:done`);
  const large = await complete(`FLOOD:${50 * MEGABYTE}\nSAY:done`);
  async function compare(what, tool, offset) {
    const call = (job_id, offset) => () => timeMs(() => client.call(tool, { job_id, offset }));
    const { ours, peer } = await sideBySide(200, { ours: call(large.job_id, offset), peer: call(small.job_id, 0) });
    return { name: `${what} of a 50 MB log, beside a small one`, ours: median(ours), peer: median(peer), unit: 'ms' };
  }
  const rows = [
    await compare('Status', 'codex_task_status'),
    await compare('First page', 'codex_task_result', 0),
    await compare('Middle page', 'codex_task_result', 25 * MEGABYTE),
    await compare('Last page', 'codex_task_result', 50 * MEGABYTE - PAGE_CHARS),
  ];
  return rows.map((measured) => ({ ...measured, limit: 2 }));
}
