// The files that are generated from the code. `npm run generate` writes them, and a test fails when they are stale.
import * as z from 'zod';
import { configSchema, TOOLSET_NAMES } from './core/base/config/schema.js';
import { formatConfigPage } from './reference/config-page.js';
import { formatToolsPage, type ToolsetTools } from './reference/tools-page.js';
import { formatContract, toJsonSchema } from './toolsets/declare/contract.js';
import { loadTools, TOOLSETS } from './toolsets/toolsets.js';

/** Each file's text, by its path in the project. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  const { FIXED_CONFIGS } = await import('./toolsets/default/tools/toolset.js');
  for (const written of FIXED_CONFIGS) {
    const tools = await loadTools(configSchema.parse(written));
    files[`manifests/tools-${tools.length}.json`] = formatContract(tools);
  }
  const toolsets = await Promise.all(
    TOOLSET_NAMES.map(async (name) => ({ name, grants: TOOLSETS[name].grants, ...(await TOOLSETS[name].load()) })),
  );
  for (const { name, tools } of toolsets) {
    if (name !== 'core') files[`manifests/toolset-${name}.json`] = formatContract(tools);
  }
  const schema = z.toJSONSchema(configSchema, { io: 'input' });
  return {
    ...files,
    'manifests/tool-results.json': formatJson(resultSchemas(toolsets)),
    'manifests/config.schema.json': formatJson(schema),
    'docs/tools.md': formatToolsPage(toolsets),
    'docs/config.md': formatConfigPage(schema),
  };
}

function resultSchemas(toolsets: ToolsetTools[]): object {
  return Object.fromEntries(
    toolsets.map(({ name, tools }) => [
      name,
      Object.fromEntries(tools.map((tool) => [tool.name, toJsonSchema(tool.output())])),
    ]),
  );
}

function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
