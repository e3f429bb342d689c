import * as z from 'zod';
import { anyObject, boolean, string, stringOrNull } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';

const hermes = (): Promise<typeof import('../../../core/agents/hermes/health.js')> =>
  import('../../../core/agents/hermes/health.js');

export const hermesHealth: Tool = readingTool({
  name: 'hermes_health',
  description:
    "Checks that Hermes Agent, a general assistant with a terminal on the owner's machine, is up and accepts the bridge's key.",
  output: () =>
    z.object({
      ok: boolean,
      authentication: string,
      api_url: string,
      version: stringOrNull,
      features: anyObject,
      approval_handling: string,
      execution_scope: string,
    }),
  handler: async (_args, { bridge }) => (await hermes()).hermesHealth(bridge),
});

export const hermesModelInfo: Tool = readingTool({
  name: 'hermes_model_info',
  description: "Hermes's default model, and whether this Hermes version lets a task choose another.",
  output: () => z.object({ configured: anyObject, bridge: anyObject, hermes_advertised: anyObject, note: string }),
  handler: async (_args, { bridge }) => (await hermes()).hermesModelInfo(bridge),
});

export const hermesModels: Tool = readingTool({
  name: 'hermes_models',
  description: 'The model names that Hermes advertises, for the model argument of hermes_submit_task.',
  output: () => z.object({ models: z.array(anyObject), truncated: boolean }),
  handler: async (_args, { bridge }) => (await hermes()).hermesModels(bridge),
});
