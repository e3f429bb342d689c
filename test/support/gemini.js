// The real Gemini CLI, set up to contact nothing but the scripted model.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installedAgent, isolatedEnv, makeFolder } from './agent-files.js';

export const GEMINI = installedAgent('node_modules/.bin/gemini');

/** Writes a Gemini CLI home under `folder` and returns the whole environment. `settings` replaces or adds top-level keys. */
export function writeGeminiConfig(folder, modelUrl, { settings = {}, retries = 0 } = {}) {
  const home = makeFolder(folder, 'gemini-home');
  const offline = {
    // With a named model, Gemini CLI makes no unstreamed request to choose one.
    model: { name: 'scripted' },
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: retries + 1 },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
  };
  const text = `${JSON.stringify({ ...offline, ...settings }, null, 2)}\n`;
  writeFileSync(join(makeFolder(home, '.gemini'), 'settings.json'), text);
  return {
    ...isolatedEnv(folder),
    GEMINI_CLI_HOME: home,
    GOOGLE_GEMINI_BASE_URL: new URL(modelUrl).origin,
    GEMINI_API_KEY: 'unused',
    METADATA_SERVER_DETECTION: 'none',
  };
}
