// The `worker` section, resolved into the plain data that a job carries to its supervisor.
import { refuseSelfInstalling } from '../../core/agents/hermes/self-installing.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { configuredPath } from '../../core/base/config/load.js';
import { BridgeError } from '../../core/base/errors.js';
import { findProgram } from '../../core/os/find.js';
import { listGrants } from '../../core/workspace/grants.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import type { Scope } from './inspect/scope.js';
import type { WorkerSpec } from './job.js';
import type { ModelServer } from './model-server.js';

/** What the owner named on the command line, in place of the config's `base_url` and `model`. */
export type ServerChoice = { url?: string; model?: string };

export function workerSpec(bridge: Bridge, maxSteps: number, choice?: ServerChoice): WorkerSpec {
  return { server: modelServerOf(bridge, choice), binary: findHermes(bridge), scope: scopeOf(bridge), maxSteps };
}

export function modelServerOf(bridge: Bridge, choice: ServerChoice = {}): ModelServer {
  const { worker } = bridge.config;
  const [configured, chosen] = [worker.base_url, choice.url].map((url) => url?.replace(/\/+$/, ''));
  const [url, model] = [chosen ?? configured, choice.model ?? worker.model];
  if (!url || !model) {
    const action =
      'The owner can set worker.base_url and worker.model, or give `bridge worker run` --base-url and --model.';
    throw new BridgeError('not_configured', 'No local model is configured.', action);
  }
  const server = { url, model, contextLength: worker.context_length };
  // One server's key must not go to another.
  if (configured && url !== configured) return { ...server, keyFile: null, keyVariable: '' };
  return { ...server, keyFile: keyFileOf(bridge), keyVariable: worker.api_key_env };
}

export function findHermes({ home, config }: Bridge): string {
  const binary = findProgram(home, config.worker.hermes_binary);
  if (!binary) {
    const action = "Install it with `pip install 'hermes-agent[mcp]' aiohttp`, or set worker.hermes_binary.";
    throw new BridgeError('unavailable', `The Hermes program (${config.worker.hermes_binary}) was not found.`, action);
  }
  refuseSelfInstalling(binary);
  return binary;
}

export function scopeOf(bridge: Bridge, submitted?: Scope['protection']): Scope {
  const roots = listGrants(bridge, 'batches').map(({ spelled }) => spelled);
  return { roots, protection: protectionOf(bridge, submitted) };
}

function keyFileOf({ home, config }: Bridge): string | null {
  return config.worker.api_key_file ? configuredPath(home, config.worker.api_key_file) : null;
}
