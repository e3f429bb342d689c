import { type Config, TOOLSET_NAMES, type ToolsetName } from '../core/base/config/schema.js';
import { BridgeError } from '../core/base/errors.js';
import { uniteTools } from './declare/shared-tool.js';
import type { Tool } from './declare/tool.js';

/** `grants` says in plain words what a client that is given the toolset can do. */
export type Toolset = { grants: string; load(): Promise<{ tools: Tool[] }> };

/** Each loads on first use, so that a toolset which is off costs nothing at start-up. */
export const TOOLSETS: Record<ToolsetName, Toolset> = {
  core: {
    grants:
      'Give work to Hermes, Codex and OpenCode, and read files in the folders that you allow. Hermes and OpenCode act with your rights.',
    load: () => import('./default/tools/toolset.js'),
  },
  jobs: {
    grants:
      'Read and search the folders that you allow, with their git history, and have the agents that you chose work in sandboxed copies of them. Your files change only when you apply a draft.',
    load: () => import('./jobs/tools/toolset.js'),
  },
  ask: {
    grants: 'Send prompts to Hermes and read its answers. Hermes acts with your rights.',
    load: () => import('./ask/tools/toolset.js'),
  },
  operator: {
    grants: "Read Hermes's settings, skills, memory and scheduled jobs, and change them up to the level that you set.",
    load: () => import('./operator/tools/toolset.js'),
  },
  worker: {
    grants: 'Run batches on your local model, over files in the folders that you allow.',
    load: () => import('./worker/tools/toolset.js'),
  },
  gateway: {
    grants: 'Send prompts and files to the Hermes on your server, and read its answers.',
    load: () => import('./gateway/tools/toolset.js'),
  },
};

/** The tools that a server with this config lists. A name that two toolsets share is listed once. */
export async function loadTools(config: Config, names: readonly ToolsetName[] = config.toolsets): Promise<Tool[]> {
  const loaded = await Promise.all(
    TOOLSET_NAMES.filter((name) => names.includes(name)).map((name) => TOOLSETS[name].load()),
  );
  const byName = new Map<string, Tool>();
  for (const tool of loaded.flatMap(({ tools }) => tools)) {
    if (tool.listed && !tool.listed(config)) continue;
    const first = byName.get(tool.name);
    byName.set(tool.name, first ? uniteTools(first, tool) : tool);
  }
  return [...byName.values()];
}

/** The value of `--toolsets`. */
export function parseToolsets(list: string): ToolsetName[] {
  return list.split(',').map((written) => {
    const name = TOOLSET_NAMES.find((known) => known === written.trim());
    if (name) return name;
    throw new BridgeError(
      'usage',
      `There is no toolset named "${written}".`,
      `Choose from ${TOOLSET_NAMES.join(', ')}.`,
    );
  });
}
