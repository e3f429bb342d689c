// An owner whose real agents talk to the scripted model, with a git workspace and a home that allows drafts there.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeHome } from './bridge.js';
import { CLAUDE, writeClaudeConfig } from './claude.js';
import { CODEX, writeCodexConfig } from './codex.js';
import { GEMINI, writeGeminiConfig } from './gemini.js';
import { HERMES, writeHermesConfig } from './hermes.js';
import { OPENCODE, writeOpenCodeConfig } from './opencode.js';
import { installQwen, writeQwenConfig } from './qwen.js';

/** For `describeNeeding`. */
export const DRAFT_NEEDS = { bwrap: 'bubblewrap', git: 'git' };

/**
 * Sets all that up in the empty `folder`. Start the bridge with the `env` that it returns. `files` are committed in the
 * workspace, which is named `shop`. `jobs` adds to that section of the config, and `config` to the whole.
 * With `retries`, Codex and Claude Code send a request again that was cut, as they do by default.
 */
export function writeDraftHome(folder, modelUrl, options = {}) {
  const { agents = ['codex'], major = 1, files = { 'a.txt': 'one\n' }, retries = 0, jobs = {}, config = {} } = options;
  const env = {
    ...writeCodexConfig(folder, modelUrl, { retries }),
    ...(agents.includes('opencode') && writeOpenCodeConfig(folder, modelUrl, { major })),
    ...(agents.includes('claude') && writeClaudeConfig(folder, modelUrl, { retries })),
    ...(agents.includes('gemini') && writeGeminiConfig(folder, modelUrl)),
    ...(agents.includes('qwen') && writeQwenConfig(folder, modelUrl)),
    ...(agents.includes('hermes') && writeHermesConfig(folder, modelUrl)),
  };
  const workspace = join(env.HOME, 'shop');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), text);
  }
  const identity = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: workspace, env, encoding: 'utf8' });
  git('init', '-qb', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Begin');
  const settings = {
    codex: { binary: CODEX, workspaces: [{ path: workspace }] },
    opencode: { binary: OPENCODE[major] },
    claude: { binary: CLAUDE },
    worker: { hermes_binary: HERMES },
    hands: { enabled: true, workspaces: [{ name: 'shop', path: workspace }] },
    jobs: {
      agents,
      programs: { gemini: GEMINI, qwen: agents.includes('qwen') ? installQwen(folder) : undefined },
      ...jobs,
    },
    ...config,
  };
  /** Rewrites the config, with `changes` in its `jobs` section. */
  const configure = (changes = {}) => writeHome(folder, { ...settings, jobs: { ...settings.jobs, ...changes } });
  return { folder, home: configure(), workspace, env, git, configure, config: settings };
}
