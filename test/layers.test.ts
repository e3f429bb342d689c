// Imports run one way. Biome forbids cycles between files; this does the same for folders.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from './support/cli.js';

/**
 * Every folder of src/, from the top down. A file may import from its own folder and from those listed after it.
 * Since the order is total, no two folders can import each other, directly or through others.
 */
const FOLDERS = `
  .
  commands commands/agents commands/auth commands/config commands/gateway commands/gateway/devices commands/jobs commands/notify
  commands/release commands/release/trust commands/tunnel commands/ui commands/worker commands/workspace
  cli
  reference
  card
  mcp/http mcp mcp/oauth
  owner/setup/install owner/doctor owner/legacy owner/page owner/page/review owner/jobs owner/inbox owner/auth
  owner/setup/clients owner/setup/tunnel owner/setup
  toolsets
  toolsets/gateway/tools toolsets/gateway toolsets/gateway/broker toolsets/gateway/client toolsets/gateway/ledger
  toolsets/gateway/common
  toolsets/worker/tools toolsets/worker/health toolsets/worker/batch toolsets/worker/trusted toolsets/worker/hermes
  toolsets/worker toolsets/worker/inspect
  toolsets/operator/tools toolsets/operator/health toolsets/operator/cron toolsets/operator/skills
  toolsets/operator/settings toolsets/operator/hermes-daemon toolsets/operator/commands toolsets/operator/workspace
  toolsets/operator
  toolsets/jobs/tools toolsets/jobs/git toolsets/jobs/files toolsets/jobs
  toolsets/ask/tools toolsets/ask
  toolsets/default/tools toolsets/default toolsets/default/hands toolsets/default/contexts
  toolsets/declare
  release/build release/check release/upgrade release/verify release/source release/trust release/pgp release/ssh
  release/archive release/git release
  core/agents/drafts core/agents/acp core/agents/acp/client
  core/agents/codex/draft core/agents/codex core/agents/hermes/draft core/agents/hermes core/agents/opencode/draft
  core/agents/opencode core/agents/claude core/agents
  core/jobs/child core/jobs core/jobs/relay
  core/workspace/search core/workspace/diff core/workspace/drafts core/workspace/changes core/workspace
  core/os/sandbox core/os/http core/os/service core/os core/os/files
  core/base/bridge core/base/audit core/base/config core/base/config/sections core/base/store core/base
  core/base/store/migrations core/base/text
`
  .trim()
  .split(/\s+/);

const sources = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, text: readFileSync(join(ROOT, 'src', file), 'utf8') }));

const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import[ (])'([^']+)'/g)].map(([, name]) => ({ file, name })),
);

const filesWith = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ file }) => file);

it('gives every folder one place in the order', () => {
  expect(FOLDERS.toSorted()).toEqual([...new Set(sources.map(({ file }) => dirname(file)))].sort());
});

it('imports nothing from a folder above', () => {
  const placeOf = (file) => FOLDERS.indexOf(dirname(file));
  const own = imports.filter(({ name }) => name.startsWith('.'));
  expect(own.length).toBeGreaterThan(500);
  expect(own.filter(({ file, name }) => placeOf(join(dirname(file), name)) < placeOf(file))).toEqual([]);
});

it('keeps oclif and MCP out of the core', () => {
  const foreign = imports.filter(({ name }) => /^@(oclif|modelcontextprotocol)\//.test(name));
  expect(foreign.filter(({ file }) => file.startsWith('core/'))).toEqual([]);
});

it('keeps the SQL for the jobs tables in the jobs folder and the migrations', () => {
  // `selectJobs` takes a piece of SQL, so a call of it counts too.
  const holders = filesWith(
    /\b(FROM|JOIN|INTO|UPDATE|TABLE|ON)\s+(\w+\.)?(jobs|approvals|drafts)\b|\b(job_texts|job_counts|selectJobs)\b/,
  );
  expect(holders).toContain('core/jobs/lifecycle.ts');
  expect(holders.filter((file) => !/^core\/(jobs|base\/store\/migrations)\//.test(file))).toEqual([]);
});

it('names OpenCode only in its folder and in these files', () => {
  const outside = filesWith(/opencode/i).filter((file) => !file.startsWith('core/agents/opencode/'));
  expect(outside.sort()).toEqual(
    [
      'toolsets/agents.ts',
      // Its tools.
      ...['opencode.ts', 'opencode-view.ts', 'toolset.ts'].map((name) => `toolsets/default/tools/${name}`),
      // The import from hermes-mcp-bridge.
      ...['owner/legacy/import.ts', 'owner/legacy/opencode.ts'],
      // Its config section. The type of the config comes from the schema, and every layer uses that type.
      ...['core/base/config/schema.ts', 'core/base/config/sections/opencode.ts'],
      // A released JSON field and column of `workspace list`.
      ...['owner/setup/workspaces.ts', 'cli/workspace-command.ts'],
      // Sentences that tell the owner what has no sandbox.
      ...['owner/setup/install/install.ts', 'owner/doctor/worst.ts', 'toolsets/toolsets.ts'],
      // As an MCP client.
      ...['client.ts', 'clients/connect.ts', 'clients/opencode.ts'].map((name) => `owner/setup/${name}`),
      // Names of settings files that a review points out, whether or not the bridge runs that agent.
      'core/workspace/drafts/notes.ts',
    ].sort(),
  );
});

it("leaves the start of an agent's process to launchAgent", () => {
  const starters = filesWith(/\bstartProgram\(/);
  expect(starters).toContain('core/jobs/launch.ts');
  expect(starters.filter((file) => /^(core\/agents|toolsets\/(ask|worker))\//.test(file))).toEqual([]);
});

it('starts processes in the OS folder only', () => {
  const starters = imports.filter(({ name }) => ['node:child_process', 'execa'].includes(name));
  expect(starters.filter(({ file }) => !file.startsWith('core/os/'))).toEqual([]);
});

it('names /proc and asks for the platform in the OS folder only', () => {
  const holders = filesWith(/\/proc\b|\bprocess\.platform\b/);
  expect(holders).toContain('core/os/identity.ts');
  expect(holders.filter((file) => !file.startsWith('core/os/'))).toEqual([]);
});

it('describes how git starts in one file', () => {
  expect(filesWith(/(file: |runProgram\()'git'/)).toEqual(['core/os/git.ts']);
});

it("searches PATH unguarded only to tell what the owner's shell would find", () => {
  const searchers = imports.filter(({ name }) => name === 'which').map(({ file }) => file);
  expect(searchers.sort()).toEqual(['owner/doctor/machine.ts', 'owner/setup/command-link.ts']);
});
