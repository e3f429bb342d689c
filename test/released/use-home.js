// Uses a home as an owner and a client would, with fake agents, and notes what it then answers.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startBatchModel } from '../support/batch-model.js';
import { confirmOnTerminal, connect, LAUNCHER, writeHome } from '../support/bridge.js';
import { startFakeHermes } from '../support/fake-hermes.js';

/** Wording may change, and these depend on the time or on where the home lies. */
const UNSTABLE = [
  'next',
  'note',
  'cause',
  'result_reason',
  'message',
  'age_seconds',
  'result_jsonl',
  'result_csv',
  'review_manifest',
  'registry',
];

export async function useHome(folder) {
  const [hermes, model] = [
    await startFakeHermes({ autoComplete: (run) => `re: ${run.prompt}` }),
    await startBatchModel(),
  ];
  const workspace = join(folder, 'project');
  mkdirSync(workspace);
  writeFileSync(join(workspace, 'in.jsonl'), '{"path":"a.ogg"}\n{"path":"ไทย.ogg"}\n');
  writeFileSync(join(folder, '.env'), `API_SERVER_KEY=${hermes.key}\n`);
  const program = (name, path) => {
    const script = `#!/bin/sh\nexec '${fileURLToPath(new URL(path, import.meta.url))}' "$@"\n`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
    return join(folder, name);
  };
  const execution = { enabled: true, allowed_workspaces: [workspace], allowed_models: ['fake/model'] };
  const home = writeHome(folder, {
    toolsets: ['core', 'ask', 'worker'],
    api_url: hermes.url,
    hermes_env: join(folder, '.env'),
    ask: { retention_hours: 87_600 },
    codex: { binary: program('codex', '../support/fake-codex.js'), allowed_workspaces: [workspace] },
    opencode: { enabled: true, binary: program('opencode', '../chaos/fake-opencode.js'), execution },
    worker: {
      base_url: model.url,
      model: 'scripted',
      hermes_binary: program('hermes', '../support/fake-worker-hermes.js'),
      readable_roots: [workspace],
    },
  });
  const run = (...args) => runJson(home, args, folder);
  run('auth', 'init', '--issuer', 'https://bridge.example.org');
  run('gateway', 'init');

  const bridge = await connect(home);
  const calls = await work(bridge, home, workspace);
  const tools = [];
  for (const [name, args] of calls) tools.push({ name, args, result: stable(await bridge.call(name, args)) });
  await Promise.all([bridge.close(), hermes.stop(), model.close()]);
  const commands = [
    ['jobs', 'list'],
    ['gateway', 'devices'],
  ].map((args) => ({ args, result: stable(run(...args)) }));
  return { home, replies: { tools, commands } };
}

export function runJson(home, args, userHome) {
  const env = { PATH: process.env.PATH, HOME: userHome };
  return JSON.parse(execFileSync(process.execPath, [LAUNCHER, ...args, '--home', home, '--json'], { env }));
}

/** Runs a job of each kind. Returns the calls that read them back, and the retries that must not run them again. */
async function work(bridge, home, workspace) {
  const { context_id } = await bridge.call('bridge_context_create', { label: 'งาน 😀' });
  const retries = [];
  const submit = (name, args) => {
    const task = { request_id: `request-${retries.length}`, wait_seconds: 60, ...args };
    retries.push([name, task]);
    return bridge.call(name, task);
  };
  const { run_id } = await submit('hermes_submit_task', { prompt: 'héllo', context_id });
  const failed = await submit('codex_submit_task', { prompt: 'STDERR:no model\nEXIT:3', workspace });
  const write = await submit('codex_submit_task', {
    prompt: 'RUN:echo new > new.txt\nSAY:written',
    workspace,
    mode: 'workspace-write',
  });
  await confirmOnTerminal(home, ['codex-approve', write.job_id], 'APPROVE');
  await bridge.call('codex_task_status', { job_id: write.job_id, wait_seconds: 60 });
  const opencode = await submit('opencode_submit_task', { prompt: 'RUN:rm new.txt\nSAY:removed', workspace });
  const ask = await submit('ask_hermes', { prompt: 'a question' });
  const batch = await submit('delegate_local_task', {
    task_type: 'asset_classification',
    instructions: 'Sort these.',
    input_paths: ['in.jsonl'],
  });
  return [
    ['bridge_context_recent', {}],
    ['hermes_task_result', { run_id }],
    ['hermes_usage_export', {}],
    ['codex_task_result', { job_id: failed.job_id }],
    ['codex_task_result', { job_id: write.job_id, view: 'diff' }],
    ['opencode_task_result', { job_id: opencode.job_id }],
    ['get_job', { job_id: ask.job_id }],
    ['query_local_results', { job_id: batch.job_id }],
    ['bridge_audit_recent', {}],
    ...retries,
  ];
}

function stable(result) {
  return JSON.parse(JSON.stringify(result, (key, value) => (UNSTABLE.includes(key) ? undefined : value)));
}
