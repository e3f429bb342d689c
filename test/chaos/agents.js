// The owner's agents, real and fake, and the config that names them.
import { copyFileSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installedAgent, makeFolder } from '../support/agent-files.js';
import { CLAUDE, writeClaudeConfig } from '../support/claude.js';
import { CODEX, writeCodexConfig } from '../support/codex.js';
import { startFakeHermes } from '../support/fake-hermes.js';
import { GEMINI, writeGeminiConfig } from '../support/gemini.js';
import { HERMES } from '../support/hermes.js';
import { OPENCODE, writeOpenCodeConfig } from '../support/opencode.js';

export const WORKSPACES = ['real', 'read', 'write-0', 'write-1', 'write-2', 'opencode', 'batch'];
/** In a workspace whose name ends in `real`, Codex and OpenCode are the real programs. */
export const DRAFT_WORKSPACES = { fake: ['draft-0', 'draft-1'], real: ['draft-real'] };
/** It has room for one job, so that approved jobs must queue. */
export const QUEUED_WORKSPACE = 'write-0';

/** Enough for an agent to outlast the loss of its relay. */
const RETRIES = { retries: 8 };
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Returns the owner's environment. The keys in it are decoys, since only a relay may see them. */
export function writeAgentSettings(folder, model, decoys) {
  return {
    ...writeCodexConfig(folder, model.url, RETRIES),
    ...writeOpenCodeConfig(folder, model.url),
    ...writeClaudeConfig(folder, model.url, RETRIES),
    ...writeGeminiConfig(folder, model.url, RETRIES),
    ANTHROPIC_API_KEY: decoys.secret('claude-key'),
    GEMINI_API_KEY: decoys.secret('gemini-key'),
    FAKE_ACP_KEY: decoys.secret('acp-key'),
    DECOY_TOKEN: decoys.secret('variable'),
  };
}

/** Drafts and batches take `hermes` from one setting. So each server's PATH decides whether it is the real one. */
export function pathWithHermes(folder, which) {
  const bin = makeFolder(folder, `${which}-hermes`);
  symlinkSync(which === 'real' ? realpathSync(HERMES) : here('../support/fake-worker-hermes.js'), join(bin, 'hermes'));
  return `${bin}:${process.env.PATH}`;
}

export function configFor(folder, { workspace, model, batchModel, witness }) {
  const programs = makeFolder(folder, 'programs');
  // A sandbox has no package.json to say that they are modules.
  function copy(fake, name) {
    copyFileSync(here(fake), join(programs, `${name}.mjs`));
    return join(programs, `${name}.mjs`);
  }
  function realOrFake(name, real, fake) {
    const script = `case $PWD in *real) exec '${realpathSync(real)}' "$@";; esac\nexec '${process.execPath}' '${copy(fake, name)}' "$@"`;
    writeFileSync(join(programs, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return join(programs, name);
  }
  const drafted = Object.values(DRAFT_WORKSPACES).flat();
  return {
    toolsets: ['core', 'ask', 'worker', 'jobs'],
    ask: { max_concurrency: 3, asks_per_hour: 100_000, polls_per_minute: 100_000 },
    codex: {
      binary: realOrFake('codex', CODEX, '../support/fake-codex.js'),
      watchdog_interval_seconds: 5,
      workspaces: [...WORKSPACES, ...drafted].map((name) => ({
        path: workspace(name),
        max_concurrency: name === QUEUED_WORKSPACE ? 1 : 4,
      })),
    },
    opencode: {
      enabled: true,
      binary: realOrFake('opencode', OPENCODE[1], 'fake-opencode.js'),
      execution: { enabled: true, allowed_workspaces: [workspace('opencode')], allowed_models: ['fake/model'] },
    },
    claude: { binary: CLAUDE },
    worker: {
      base_url: batchModel.url,
      model: 'scripted',
      hermes_binary: 'hermes',
      readable_roots: [workspace('batch')],
      concurrency: 2,
    },
    jobs: {
      agents: ['codex', 'opencode', 'hermes', 'claude', 'gemini', 'fake-acp'],
      programs: { gemini: GEMINI },
      custom_agents: {
        'fake-acp': {
          program: process.execPath,
          args: [copy('../support/fake-acp-agent.js', 'acp'), '{"obeys":true}'],
          url: model.url,
          models: ['scripted'],
          key_variable: 'FAKE_ACP_KEY',
        },
      },
      // Few enough that drafts must queue.
      max_parallel: 3,
      workspaces: drafted.map((name) => ({
        path: workspace(name),
        allowed_hosts: [`127.0.0.1:${witness.port}`],
        shared_paths: [programs, realpathSync(installedAgent('node_modules'))],
      })),
    },
  };
}

export async function startFake(folder, version, ledger) {
  const fake = await startFakeHermes({ version });
  const home = join(folder, `hermes-${version}`);
  mkdirSync(home);
  writeFileSync(join(home, '.env'), `API_SERVER_KEY=${fake.key}\nAPI_SERVER_PORT=${new URL(fake.url).port}\n`);
  playRuns(fake, ledger);
  return { ...fake, home };
}

async function playRuns(fake, ledger) {
  for (;;) {
    const run = await fake.nextRun();
    const [, seconds, answer] = run.prompt.match(/sleep (\S+).*SAY:(\S+)/s);
    ledger.note('began', answer);
    setTimeout(() => {
      if (run.status !== 'running' || run.forgotten) return;
      ledger.note('ended', answer);
      run.complete(answer);
    }, seconds * 1000);
  }
}
