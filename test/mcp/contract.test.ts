import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generatedFiles } from '../../src/reference.js';
import { writeHome } from '../support/bridge.js';
import { ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/setups.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** hermes-mcp-bridge 1.2.8. An argument is `[type]` or `[type, default]`, and a result field with `?` may be absent. */
const LEGACY = JSON.parse(read('test/fixtures/legacy-tools.json'));
const RESULTS = JSON.parse(read('manifests/tool-results.json')).core;

const probe = { enabled: true, binary: process.execPath };
const execution = { enabled: true, allowed_workspaces: ['/workspace'], allowed_models: ['provider/model'] };

describe('the tool list on the wire', () => {
  it.each([
    [27, {}],
    [28, { opencode: probe }],
    [33, { opencode: { ...probe, execution } }],
  ])('is that of manifests/tools-%i.json', async (count, config) => {
    const bridge = await serve(writeHome(scratch(), config));
    const { tools } = await bridge.client.listTools();

    expect(tools).toEqual(JSON.parse(read(`manifests/tools-${count}.json`)).tools);
    expect(tools.map(({ name }) => name)).toEqual(LEGACY.slice(0, count).map(({ name }) => name));
    expect((await bridge.call('bridge_version')).live_tool_count).toBe(count);
  });

  it('stays under 24 KB by default', () => {
    expect(JSON.stringify(JSON.parse(read('manifests/tools-27.json'))).length).toBeLessThan(24_000);
  });

  it('has current manifests and reference pages (run `npm run generate`)', async () => {
    for (const [path, text] of Object.entries(await generatedFiles())) expect(read(path), path).toBe(text);
  });
});

it.each(LEGACY)('keeps the contract of $name', ({ name, readOnly, args, result }) => {
  const { tools } = JSON.parse(read('manifests/tools-33.json'));
  const { annotations, inputSchema } = tools.find((tool) => tool.name === name);
  const writes = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };
  const harmless = { destructiveHint: false, openWorldHint: false };
  if (readOnly) expect(annotations).toEqual({ readOnlyHint: true, ...harmless });
  else expect(annotations).toEqual({ ...writes, ...(name === 'bridge_context_create' && harmless) });

  expect(inputSchema.required ?? []).toEqual(Object.keys(args).filter((key) => args[key].length === 1));
  for (const [key, [type, fallback]] of Object.entries(args)) {
    const schema = inputSchema.properties[key];
    expect([key, schema.type, schema.default]).toEqual([key, type, fallback ?? undefined]);
  }

  const fields = result.split(' ');
  const shapes = RESULTS[name].anyOf ?? [RESULTS[name]];
  expect(shapes.flatMap(({ properties }) => Object.keys(properties))).toEqual(
    expect.arrayContaining(fields.map((field) => field.replace('?', ''))),
  );
  expect(shapes[0].required).toEqual(expect.arrayContaining(fields.filter((field) => !field.endsWith('?'))));
});
