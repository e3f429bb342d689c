import { join } from 'node:path';
import { expect } from 'vitest';
import { runCli } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';

export const THEN = 1_750_000_000.25;

export const newHome = () => join(scratch(), 'home');
export const jsonLines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
export const codexId = (n: number) => `codex_${String(n).padStart(32, '0')}`;
export const openCodeId = (n: number) => `oct_${String(n).padStart(24, '0')}`;

export const migrateCli = (legacy, home: string, ...args: string[]) =>
  runCli(['migrate', legacy.root, '--home', home, ...args]);

export async function importAll(legacy, home = newHome()) {
  const { exitCode, stderr, json } = await migrateCli(legacy, home, '--yes', '--json');
  expect(exitCode, stderr).toBe(0);
  return json();
}

export const run = (name: string, status?: object, fields = {}) => ({
  ...{ request_id: name, fingerprint: name, created: THEN, run_id: `run_${name}` },
  result: status ? JSON.stringify({ run_id: `run_${name}`, ...status }) : null,
  ...fields,
});

const child = { created: THEN, started: THEN + 1, finished: THEN + 9, workspace: '/project', status: 'completed' };

export const codexJob = (n: number, fields = {}) => ({
  ...{ ...child, job_id: codexId(n), mode: 'read-only', prompt: `Task ${n}`, exit_code: 0 },
  log_path: `/gone/state/codex-logs/${codexId(n)}.jsonl`,
  ...fields,
});

export const openCodeJob = (n: number, fields = {}) => ({
  ...{ ...child, job_id: openCodeId(n), request_id: `oc-${n}`, fingerprint: `${n}`, prompt: `Task ${n}`, model: 'p/m' },
  ...{ session_id: `ses_${String(n).padStart(32, '0')}`, exit_code: 0, log_path: '/gone', err_path: '/gone' },
  ...{ binary: '/gone/opencode', max_output_bytes: 524_288, max_runtime_seconds: 1800 },
  ...fields,
});

export const context = (fields = {}) => ({
  context_id: 'ctx_1',
  label: 'งาน',
  created: THEN,
  updated: THEN,
  ...fields,
});

export const auditLines = (...subjects: string[]) =>
  jsonLines(...subjects.map((subject) => ({ action: 'submit', component: 'hermes', schema: 1, subject })));
