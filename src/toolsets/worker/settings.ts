// The `worker` section, resolved into the plain data that a job carries to its supervisor.
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { configuredPath } from '../../core/base/config/load.js';
import { BridgeError } from '../../core/base/errors.js';
import { findProgram } from '../../core/os/find.js';
import { listGrants } from '../../core/workspace/grants.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import type { Scope } from './inspect/scope.js';
import type { WorkerSpec } from './job.js';
import type { ModelServer } from './model-server.js';

export function workerSpec(bridge: Bridge, maxSteps: number): WorkerSpec {
  return { server: modelServerOf(bridge), binary: findHermes(bridge), scope: scopeOf(bridge), maxSteps };
}

export function modelServerOf(bridge: Bridge): ModelServer {
  const { base_url, model, api_key_env, context_length } = bridge.config.worker;
  if (!base_url || !model) {
    const action = 'The owner can set worker.base_url and worker.model; see docs/worker.md.';
    throw new BridgeError('not_configured', 'No local model is configured.', action);
  }
  return {
    url: base_url.replace(/\/+$/, ''),
    model,
    contextLength: context_length,
    keyFile: keyFileOf(bridge),
    keyVariable: api_key_env,
  };
}

export function findHermes({ home, config }: Bridge): string {
  const binary = findProgram(home, config.worker.hermes_binary);
  if (binary) return binary;
  const action = "Install it with `pip install 'hermes-agent[mcp]' aiohttp`, or set worker.hermes_binary.";
  throw new BridgeError('unavailable', `The Hermes program (${config.worker.hermes_binary}) was not found.`, action);
}

export function scopeOf(bridge: Bridge, submitted?: Scope['protection']): Scope {
  const roots = listGrants(bridge, 'batches').map(({ spelled }) => spelled);
  return { roots, protection: protectionOf(bridge, submitted) };
}

function keyFileOf({ home, config }: Bridge): string | null {
  return config.worker.api_key_file ? configuredPath(home, config.worker.api_key_file) : null;
}
