// The real Claude Code, set up to contact nothing but the scripted model.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installedAgent, isolatedEnv, makeFolder } from './agent-files.js';

export const CLAUDE = installedAgent('node_modules/.bin/claude');

const DISABLED = ['NONESSENTIAL_TRAFFIC', 'OFFICIAL_MARKETPLACE_AUTOINSTALL', 'NONSTREAMING_FALLBACK'];

/** Writes a Claude Code home under `folder` and returns the whole environment. `settings` replaces or adds top-level keys. */
export function writeClaudeConfig(folder, modelUrl, { settings = {}, retries = 0 } = {}) {
  const home = makeFolder(folder, 'claude-home');
  writeFileSync(join(home, 'settings.json'), `${JSON.stringify({ model: 'scripted', ...settings }, null, 2)}\n`);
  return {
    ...isolatedEnv(folder),
    CLAUDE_CONFIG_DIR: home,
    ANTHROPIC_BASE_URL: new URL(modelUrl).origin,
    ANTHROPIC_API_KEY: 'unused',
    CLAUDE_CODE_MAX_RETRIES: String(retries),
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    ...Object.fromEntries(DISABLED.map((name) => [`CLAUDE_CODE_DISABLE_${name}`, '1'])),
  };
}
