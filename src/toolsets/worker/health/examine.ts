// The worker's health checks, shared by `doctor` and `hermes_health`.
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../../core/base/check.js';
import { BridgeError } from '../../../core/base/errors.js';
import { grantedPaths } from '../../../core/workspace/grants.js';
import { resolveWorkspace } from '../../../core/workspace/workspace.js';
import { compileSchema } from '../batch/schema.js';
import { findConfinement } from '../hermes/installation.js';
import { hermesVersion } from '../hermes/version.js';
import { filesBelow, withReadable } from '../inspect/scope.js';
import { listModels, readKey } from '../model-server.js';
import { findHermes, modelServerOf, scopeOf } from '../settings.js';
import { catalogueOf, resolveTask } from '../tasks.js';

/** What the checks learnt on the way. A fact is missing where its check failed first. */
export type Facts = { executable?: string; version?: string; keyPresent?: boolean; models?: string[] };

export async function examineWorker(bridge: Bridge): Promise<{ checks: Check[]; facts: Facts }> {
  const facts: Facts = {};
  const checks = await Promise.all([
    check('Worker Hermes', () => checkHermes(bridge, facts)),
    check('Worker model', () => checkModel(bridge, facts)),
    check('Worker folders', () => checkRoots(bridge)),
    check('Worker tasks', () => checkTasks(bridge)),
    ...(bridge.config.worker.trusted_full.enabled ? [check('Worker terminal', () => checkTrusted(bridge))] : []),
  ]);
  return { checks, facts };
}

async function checkHermes(bridge: Bridge, facts: Facts): Promise<Finding> {
  // Throws if no model is configured, which saves starting Hermes.
  modelServerOf(bridge);
  facts.executable = findHermes(bridge);
  facts.version = await hermesVersion(bridge.home, facts.executable);
  const found = await findConfinement(bridge.home, facts.executable);
  const where =
    typeof found === 'string' ? `Batches run it without the sandbox: ${found}` : 'Batches try it in the sandbox.';
  return `${facts.version} at ${facts.executable}. ${where}`;
}

async function checkModel(bridge: Bridge, facts: Facts): Promise<Finding> {
  const server = modelServerOf(bridge);
  facts.keyPresent = readKey(server) !== undefined;
  facts.models = await listModels(server);
  if (facts.models.includes(server.model)) return `${server.model} at ${server.url}`;
  const fix = facts.models.length
    ? `Load it, or set worker.model to one of ${facts.models.slice(0, 10).join(', ')}.`
    : 'Load it, and check that worker.base_url ends in /v1.';
  return { status: 'WARN', detail: `${server.url} does not list the model ${server.model}.`, fix };
}

async function checkRoots(bridge: Bridge): Promise<Finding> {
  const scope = scopeOf(bridge);
  const fix = 'Name the folders that batches may read in worker.readable_roots.';
  if (scope.roots.length === 0) return { status: 'WARN', detail: 'No folder is readable.', fix };
  for (const root of scope.roots) {
    await withReadable(scope, root, async (folder) => filesBelow(folder)).catch((cause: BridgeError) => {
      throw new BridgeError(cause.code, `${root}: ${cause.message}`, fix, { cause });
    });
  }
  return scope.roots.join(', ');
}

function checkTasks({ config: { worker } }: Bridge): Finding {
  const types = Object.keys(catalogueOf(worker).task_types);
  for (const type of types) resolveTask(worker, { type, profile: null, schemaName: null });
  for (const [name, schema] of Object.entries(worker.schemas)) compileSchema(name, schema);
  return types.join(', ');
}

function checkTrusted(bridge: Bridge): Finding {
  const roots = grantedPaths(bridge, 'trusted');
  const fix = 'Name the folders in which trusted tasks may start in worker.trusted_full.working_roots.';
  if (roots.length === 0) return { status: 'WARN', detail: 'Trusted tasks are enabled, but have no folder.', fix };
  const missing = roots.find((root) => !resolveWorkspace(root));
  if (missing) return { status: 'FAIL', detail: `${missing} is not a folder.`, fix };
  const approval = bridge.config.worker.trusted_full.require_approval ? 'after your approval' : 'without approval';
  return `no sandbox, ${approval}, starting in ${roots.join(', ')}`;
}
