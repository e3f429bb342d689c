// Bundling can break a library whose tests pass from source. These are the uses of bundled libraries that no other
// test reaches in the built product. docs/testing.md says where the rest are reached.
import { describe, expect, it } from 'vitest';
import { newOwner } from './owner/setup/owner.js';
import { answerAll } from './support/batch-model.js';
import { serve } from './support/setups.js';
import { EVERYTHING, installation } from './toolsets/operator/support.js';
import { readLines, withWorker } from './toolsets/worker/support.js';

describe('in the built product', () => {
  it('diff shows an edit, picomatch chooses files, and yaml keeps comments', async () => {
    const { home, env, at, read } = installation(EVERYTHING, { 'project/notes.md': 'two\n' });
    const bridge = await serve(home, { env });

    const edit = { path: 'notes.txt', old_string: 'one', new_string: 'uno', dry_run: false };
    expect((await bridge.call('hermes_workspace_patch', edit)).diff).toContain('@@ -1,2 +1,2 @@\n-one\n+uno\n two\n');

    const { matches } = await bridge.call('hermes_search_files', { pattern: '^tw.$', file_glob: '*.{md,rst}' });
    expect(matches.map(({ path }) => path)).toEqual([at('project/notes.md')]);

    await bridge.call('hermes_config_set', { key_path: 'agent.max_turns', value: '5', dry_run: false });
    expect(read('hermes/config.yaml')).toBe('# mine\nagent:\n  max_turns: 5 # enough\n');
  });

  it('ajv judges answers in each dialect', async () => {
    const dialects = {
      draft7: 'http://json-schema.org/draft-07/schema#',
      draft2019: 'https://json-schema.org/draft/2019-09/schema',
      draft2020: 'https://json-schema.org/draft/2020-12/schema',
    };
    // Ajv's generated code calls helpers of its own for these two keywords.
    const properties = { tags: { type: 'array', uniqueItems: true }, name: { type: 'string', maxLength: 2 } };
    const schemas = Object.entries(dialects).map(([name, $schema]) => [name, { $schema, properties }]);
    const { run } = await withWorker({
      files: { 'in.jsonl': '{"tags":[[1],[2]],"name":"😀😀"}\n{"tags":[[1],[1]]}\n' },
      script: (call) => answerAll(call, ({ tags, name }) => ({ tags, name })),
      worker: { schemas: Object.fromEntries(schemas) },
    });
    for (const output_schema of Object.keys(dialects)) {
      expect(readLines((await run({ output_schema })).result_jsonl), output_schema).toMatchObject([
        { fields: { name: '😀😀' } },
        { status: 'failed', error: expect.stringContaining('duplicate items') },
      ]);
    }
  });

  it("smol-toml adds to Codex's settings", async () => {
    const original = '# mine\n[mcp_servers.other]\ncommand = "x"\n';
    const owner = newOwner({ files: { '.codex/config.toml': original } });
    expect((await owner.run(['connect', 'codex'])).exitCode).toBe(0);
    expect(owner.read('.codex/config.toml')).toContain(
      `${original}\n[mcp_servers.bridge]\ncommand = "${process.execPath}"\n`,
    );
  });
});
