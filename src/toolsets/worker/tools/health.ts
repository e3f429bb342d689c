import { join } from 'node:path';
import * as z from 'zod';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { databaseFile } from '../../../core/base/store/database.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { countMatching, recentJobs } from '../../../core/jobs/queries.js';
import { anyObject, boolean, string } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';
import type { Facts } from '../health/examine.js';
import type { BatchJob, TrustedJob } from '../job.js';
import { catalogueOf } from '../tasks.js';
import { TOOLSETS } from '../trusted/toolsets.js';
import { jobView } from './views.js';

const RECENT_JOBS = 10;
const MAX_MODELS = 50;

export const health: Tool = readingTool({
  name: 'hermes_health',
  description:
    "Checks the owner's local model for batches, and lists the readable folders, task types, presets, schemas and your recent batches.",
  output: () =>
    z.object({
      ok: boolean,
      problems: z.array(string),
      bridge: anyObject,
      hermes: anyObject,
      database: anyObject,
      work_directory: string,
      security: anyObject,
      capabilities: z.array(string),
      task_types: anyObject,
      profiles: z.array(string),
      output_schemas: z.array(string),
      recent_jobs: z.array(anyObject),
    }),
  async handler(_args, { bridge }) {
    const { checks, facts } = await (await import('../health/examine.js')).examineWorker(bridge);
    const problems = checks.filter(({ status }) => status !== 'PASS').map(({ detail, fix }) => `${detail} ${fix}`);
    const { worker } = bridge.config;
    const { task_types, profiles, schemas } = catalogueOf(worker);
    return {
      ok: problems.length === 0,
      problems: [...new Set(problems)],
      bridge: { status: 'ok', name: 'hermes-bridge' },
      hermes: hermesView(bridge, facts),
      database: databaseView(bridge),
      work_directory: join(bridge.home.state, 'worker'),
      security: securityView(bridge),
      capabilities: ['restricted_batch', ...(worker.trusted_full.enabled ? ['trusted_full'] : [])],
      task_types,
      profiles: Object.keys(profiles),
      output_schemas: Object.keys(schemas),
      recent_jobs: recentView(bridge),
    };
  },
});

function hermesView({ home, config: { worker } }: Bridge, facts: Facts): JsonObject {
  const { version = null, executable = null, keyPresent = false, models = [] } = facts;
  const modelListed = models.some((model) => model === worker.model);
  return {
    ok: version !== null && modelListed,
    hermes_ok: version !== null,
    hermes_version: version,
    executable,
    isolated_home: join(home.state, 'worker/<job_id>/hermes'),
    provider: 'custom',
    base_url: worker.base_url ?? null,
    model: worker.model ?? null,
    api_key_present: keyPresent,
    qwen_ok: modelListed,
    available_model_ids: models.slice(0, MAX_MODELS),
  };
}

function databaseView(bridge: Bridge): JsonObject {
  return {
    ok: true,
    ...bridge.db.get<object>('SELECT sqlite_version() AS sqlite_version'),
    path: databaseFile(bridge.home),
    recovered_jobs: countMatching(bridge, { agent: 'worker', minSupervisions: 2 }),
  };
}

function securityView({ config: { worker } }: Bridge): JsonObject {
  const { readable_roots, trusted_full, concurrency, group_size, max_records, call_timeout_seconds } = worker;
  return {
    default_execution_mode: 'restricted_batch',
    readable_roots,
    writable_roots: [],
    limits: { concurrency, group_size, max_records, call_timeout_seconds },
    trusted_full: { ...trusted_full, toolsets: TOOLSETS, sandbox: 'none; the terminal can always reach the network' },
  };
}

function recentView(bridge: Bridge): JsonObject[] {
  return ['worker', 'worker_trusted']
    .flatMap((agent) => recentJobs<BatchJob | TrustedJob>(bridge, agent, RECENT_JOBS))
    .sort((a, b) => b.created - a.created)
    .slice(0, RECENT_JOBS)
    .map((job) => {
      const { job_id, status, execution_mode, created_at } = jobView(bridge, job);
      return { job_id, status, execution_mode, created_at };
    });
}
