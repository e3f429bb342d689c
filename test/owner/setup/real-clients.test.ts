// Real MCP clients, which know the bridge only from the entry that `bridge connect` wrote.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { newOwner } from '../../core/agents/drafts/support.js';
import { makeFolder } from '../../support/agent-files.js';
import { CLAUDE, writeClaudeConfig } from '../../support/claude.js';
import { runCli } from '../../support/cli.js';
import { CODEX } from '../../support/codex.js';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { GEMINI, writeGeminiConfig } from '../../support/gemini.js';
import { describeNeeding } from '../../support/needs.js';
import { OPENCODE, writeOpenCodeConfig } from '../../support/opencode.js';
import { query } from '../../support/processes.js';

const CLIENTS = [
  {
    client: 'codex',
    program: ['codex', CODEX],
    configure: () => ({}),
    args: [
      ...['exec', '-c', 'mcp_servers.bridge.default_tools_approval_mode="approve"'],
      ...['-c', 'mcp_servers.bridge.required=true', '-c', 'mcp_servers.bridge.startup_timeout_sec=100', '-'],
    ],
  },
  {
    client: 'claude-code',
    program: ['claude', CLAUDE],
    // Otherwise its model is told only the tools' names, and must search for one before calling it.
    configure: (folder, url) => ({ ...writeClaudeConfig(folder, url), ENABLE_TOOL_SEARCH: 'false' }),
    args: ['-p', '--permission-mode=dontAsk', '--allowedTools=mcp__bridge'],
  },
  {
    client: 'gemini',
    program: ['gemini', GEMINI],
    configure: (folder, url) => ({ ...writeGeminiConfig(folder, url), GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    args: ['--yolo'],
  },
  { client: 'opencode', program: ['opencode', OPENCODE[1]], configure: writeOpenCodeConfig, args: ['run'] },
];

const TOOLS = [
  ...['job_options', 'job_start', 'job_get', 'job_list', 'job_cancel'],
  ...['files_list', 'files_search', 'files_read', 'git_read'],
];

describeNeeding(DRAFT_NEEDS, 'a real client', () => {
  it.each(CLIENTS)(
    '$client lists the jobs toolset and runs a job through it',
    async ({ client, program: [name, program], configure, args }) => {
      const { folder, home, workspace, model, ...owner } = await newOwner();
      const bin = makeFolder(folder, 'bin');
      symlinkSync(program, join(bin, name));
      const env = { ...owner.env, ...configure(folder, model.url), PATH: `${bin}:${owner.env.PATH}` };
      expect((await runCli(['connect', client, '--home', home], { env })).stdout).toContain('Registered the bridge');

      // The job's own script is on one line here, so the client's model does not play it.
      const start = { prompt: 'RUN:echo two > a.txt\nSAY:made in a draft', wait_seconds: 50 };
      const input = `As the client.\nCALL:job_start ${JSON.stringify(start)}\nSAY:handed over`;
      const { stdout } = await execa(program, args, { env, extendEnv: false, cwd: workspace, input, timeout: 200_000 });
      expect(stdout).toContain('handed over');

      const turns = model.requestsWith('As the client.').filter(({ step }) => step !== 'TITLE');
      const offered = JSON.stringify(turns[0].body.tools);
      expect(TOOLS.filter((tool) => !offered.includes(`${tool}"`))).toEqual([]);
      expect(query(home, 'SELECT agent, state FROM jobs')).toEqual([{ agent: 'draft', state: 'completed' }]);
      expect(turns.at(-1).text).toMatch(/"answer\\?": ?\\?"made in a draft.*"path\\?": ?\\?"a\.txt/s);
    },
    240_000,
  );
});
