import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { startBatchModel } from '../../support/batch-model.js';
import { writeHome } from '../../support/bridge.js';
import { query } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater, serve } from '../../support/setups.js';

export const FAKE_HERMES = fileURLToPath(new URL('../../support/fake-worker-hermes.js', import.meta.url));

export const TASK = { task_type: 'asset_classification', instructions: 'Sort these.', input_paths: ['in.jsonl'] };

/** A bridge whose batches go to `script`, through the fake Hermes unless `worker` names another. */
export async function withWorker({ files = {}, script = undefined, worker = {}, env = {} } = {}) {
  const model = await startBatchModel(script);
  closeLater(model.close);
  const root = scratch(files);
  const settings = { base_url: model.url, model: 'scripted', hermes_binary: FAKE_HERMES, readable_roots: [root] };
  const home = writeHome(scratch(), {
    toolsets: ['worker'],
    hermes: { enabled: false },
    worker: { ...settings, ...worker },
  });
  const bridge = await serve(home, { env });
  const finish = (job_id) => untilEnded(bridge, job_id);
  const submit = async (args = {}) => (await bridge.call('submit_local_job', { ...TASK, ...args })).job_id;
  return { model, root, home, bridge, submit, finish, run: async (args = {}) => finish(await submit(args)) };
}

export async function untilEnded(bridge, job_id) {
  for (;;) {
    const summary = await bridge.call('get_local_job_summary', { job_id, wait_seconds: 60 });
    if (summary.finished_at) return summary;
  }
}

/** `count` records, `{ n, path }`, as JSONL. */
export function numbered(count: number) {
  return Array.from({ length: count }, (_, n) => `${JSON.stringify({ n, path: `asset-${n}` })}\n`).join('');
}

export function readLines(file: string) {
  const lines = readFileSync(file, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}

export function hermesPid(home: string, jobId: string) {
  const [{ report }] = query(home, 'SELECT report FROM jobs WHERE id = ?', jobId);
  return Number.parseInt(JSON.parse(report).hermes, 10);
}

export const never = () => new Promise(() => {});
