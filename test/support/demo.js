// What `npm run demo` shows. Every line under a `$` is the real output of that command.
import { deepStrictEqual } from 'node:assert';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, LAUNCHER, writeHome } from './bridge.js';
import { CODEX, writeCodexConfig } from './codex.js';
import { runOnTerminal } from './pty.js';
import { startScriptedModel } from './scripted-model.js';

const FILES = { 'greet.js': "console.log('Helo, world');\n", 'notes.txt': 'Not committed anywhere.\n' };

const PROMPT = `Fix the typo in greet.js, and tidy up.
RUN:sed -i s/Helo/Hello/ greet.js && rm notes.txt
SAY:I fixed the typo.`;

/** Shows a draft. Where the sandbox cannot start, or with `inPlace`, it shows a job that works in the folder itself. */
export async function runDemo(say, { inPlace = false } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bridge-demo-')));
  const workspace = join(folder, 'project');
  mkdirSync(workspace);
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(workspace, name), text);
  const model = await startScriptedModel();
  const home = writeHome(folder, {
    toolsets: ['core', 'jobs'],
    jobs: { agents: ['codex'] },
    codex: { binary: CODEX, workspaces: [{ path: workspace }] },
  });
  const env = { ...writeCodexConfig(folder, model.url), BRIDGE_HOME: home };
  const client = await connect(home, { env });
  try {
    say(
      "Codex is real here. Its model is a script that obeys the prompt's RUN and SAY lines, so no account is needed.",
    );
    const { problems } = await client.call('job_options');
    if (problems)
      say(`\nThis machine cannot run a draft, so this shows a job in the folder itself. ${problems.join(' ')}`);
    const asOwner = (args, question, reply) => runAsOwner({ say, env }, args, question, reply);
    await (inPlace || problems ? showInPlace : showDraft)({ say, client, workspace, asOwner });
  } finally {
    await client.close();
    await model.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function showDraft({ say, client, workspace, asOwner }) {
  say('\n# A client starts a draft over MCP. It runs at once, in a sandboxed copy.');
  const job = await client.call('job_start', { prompt: PROMPT, wait_seconds: 60 });
  if (!job.changes?.files.length) throw new Error(`The job changed nothing: ${job.cause ?? job.state}`);
  say(`job_start: ${job.state}, "${job.answer}" (${listChanges(job)})`);
  expectFiles(workspace, FILES);

  const id = job.job_id.slice('job_'.length).slice(0, 6);
  say('\n# Your folder is untouched. The agent did more than it said, so take only the fix.');
  await asOwner(['jobs', 'apply', id, 'greet.js'], '[y/N] ', 'y');
  await asOwner(['jobs', 'discard', id, '--reason', 'I need those notes.']);

  say('\n# The client learns what became of its draft.');
  const { draft } = await client.call('job_get', { job_id: job.job_id });
  say(`job_get: ${draft.state}, "${draft.reason}"`);

  expectFiles(workspace, { ...FILES, 'greet.js': "console.log('Hello, world');\n" });
  say('\n# Checked: the typo is fixed, and the notes are still there.');
}

async function showInPlace({ say, client, workspace, asOwner }) {
  say('\n# A client sends a write job over MCP.');
  const { job_id, status } = await client.call('codex_submit_task', {
    prompt: PROMPT,
    workspace,
    mode: 'workspace-write',
  });
  say(`codex_submit_task: ${status}`);

  say('\n# Nothing runs until you approve it.');
  await asOwner(['approvals'], 'to skip: ', 'approve');

  say('\n# The client gets the answer, and what really changed.');
  const result = await client.call('codex_task_result', { job_id, wait_seconds: 60 });
  if (!result.changes?.files.length) {
    throw new Error(`The job changed nothing: ${result.cause ?? result.warnings?.[0]?.message ?? result.status}`);
  }
  say(`codex_task_result: ${result.status}, "${result.answer}" (${listChanges(result)})`);

  const id = job_id.slice('codex_'.length).slice(0, 6);
  say('\n# It did more than it said. Look, and take it back.');
  await asOwner(['jobs', 'diff', id]);
  await asOwner(['jobs', 'undo', id], '[y/N] ', 'y');

  expectFiles(workspace, FILES);
  say('\n# Checked: the folder is byte for byte as it was.');
}

function listChanges({ changes }) {
  return changes.files.map(({ change, path }) => `${change} ${path}`).join(', ');
}

function expectFiles(workspace, expected) {
  const files = readdirSync(workspace).map((name) => [name, readFileSync(join(workspace, name), 'utf8')]);
  deepStrictEqual(Object.fromEntries(files), expected);
}

/** Runs a command on a terminal of its own, since the bridge asks nowhere else, and types the owner's reply. */
async function runAsOwner({ say, env }, args, question, reply) {
  say(`$ bridge ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
  const terminal = runOnTerminal(process.execPath, [LAUNCHER, ...args], { env });
  if (question) {
    await terminal.waitFor(question);
    terminal.type(`${reply}\r`);
  }
  const exitCode = await terminal.exited;
  say(terminal.output().replaceAll('\r', '').trim());
  if (exitCode !== 0) throw new Error(`bridge ${args.join(' ')} failed.`);
}
